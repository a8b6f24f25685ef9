// Carries out a command: translates the sources that have pragmas, and runs the underlying compiler once.
#pragma once

#include "driver/Process.h"

namespace hpdlc {

/// Gives the exit status.
int compile(const CommandLine &command, Scratch &scratch);

/// --hpdl-emit: prints what would be compiled, or writes it to the file that -o names.
void emit(const CommandLine &command, Scratch &scratch);

} // namespace hpdlc
