// Runs of the underlying compiler's preprocessor on one source.
#pragma once

#include "driver/PragmaScan.h"
#include "driver/Process.h"

namespace hpdlc {

/// What the underlying compiler meets in `path`.
Preprocessed preprocess(const CommandLine &command, const std::string &language, const std::string &path,
                        Scratch &scratch);

/// Whether the underlying compiler finds no error in the source.
bool compilerAccepts(const CommandLine &command, const Argument &source, Scratch &scratch);

/// Writes the dependency files that the command asks for, from the original sources. The compilation of
/// generated source must then write none, since it would name a temporary file.
void writeDepfiles(const CommandLine &command, Scratch &scratch);

} // namespace hpdlc
