// Routes a program's calls of FFTW's planners through runtime/fftw/wrappers.
#pragma once

#include "driver/CommandLine.h"

namespace hpdlc {

/// The linker's arguments for each precision of FFTW that the command names. They go before the user's.
Words wrapFftw(const CommandLine &command);

} // namespace hpdlc
