// Runs of the underlying compiler's preprocessor on one source.
#pragma once

#include "driver/Process.h"

namespace hpdlc {

/// Where the underlying compiler meets an hpdl pragma in `path`, as FILE:LINE, or an empty string.
std::string preprocessForPragma(const CommandLine &command, const std::string &language,
                                const std::string &path, Scratch &scratch);

/// Writes the dependency files that the command asks for, from the original sources. The compilation of
/// generated source must then write none, since it would name a temporary file.
void writeDepfiles(const CommandLine &command, Scratch &scratch);

} // namespace hpdlc
