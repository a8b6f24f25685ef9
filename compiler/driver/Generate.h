// Decides whether a source has pragmas, and has it translated if so.
#pragma once

#include "driver/Process.h"

namespace hpdlc {

/// Whether the underlying compiler would meet an hpdl pragma in `path`, which holds the text of `source`.
bool hasPragmas(const CommandLine &command, const Argument &source, const std::string &path,
                Scratch &scratch);

/// The path of the generated source, or an empty string if there are no pragmas. It has the file name of the
/// original, so that the compiler derives the same names for its outputs.
std::string generate(const CommandLine &command, const Argument &source, Scratch &scratch);

} // namespace hpdlc
