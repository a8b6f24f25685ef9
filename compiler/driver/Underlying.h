// What the translator has to know of the underlying compiler, in order to read a source as that does.
#pragma once

#include "driver/CommandLine.h"
#include "driver/Process.h"

namespace hpdlc {

struct Underlying {
  bool isClang = false;
  /// For the parser: the macros by which it makes itself and its OpenMP known, and its system headers.
  Words flags;
};

/// Runs the compiler's preprocessor, once for each language.
const Underlying &askUnderlying(const CommandLine &command, const Argument &source, Scratch &scratch);

} // namespace hpdlc
