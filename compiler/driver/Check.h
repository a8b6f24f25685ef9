// What --hpdl-check adds to a command.
#pragma once

#include "driver/Process.h"

namespace hpdlc {

/// Makes the underlying compiler call the checker at each load and store. Empty without --hpdl-check.
Words instrumentationFlags(const CommandLine &command, Scratch &scratch);

/// For the linker. Empty without --hpdl-check.
Words checkerLibrary(const CommandLine &command);

} // namespace hpdlc
