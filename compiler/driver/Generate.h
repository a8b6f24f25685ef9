// Decides whether a source has pragmas, and has it translated if so.
#pragma once

#include "driver/Process.h"

namespace hpdlc {

/// Whether the underlying compiler would meet an hpdl pragma in `path`, which holds the text of `source`.
bool hasPragmas(const CommandLine &command, const Argument &source, const std::string &path,
                Scratch &scratch);

struct Generated {
  /// Empty if the original is to be compiled. It has the file name of the original, so that the compiler
  /// derives the same names for its outputs.
  std::string path;
  /// The original has directives, which could not be translated. They run serially, and the user has been
  /// warned.
  bool ignoresPragmas = false;
};

Generated generate(const CommandLine &command, const Argument &source, Scratch &scratch);

} // namespace hpdlc
