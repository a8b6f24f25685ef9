// The runtime's handler for SIGSEGV. It stays installed, and passes on the faults that are the program's own.
#pragma once

#include <ucontext.h>

namespace hpdl::memory {

void catchFaults();
bool catchingFaults();

/// If the thread stopped inside tryLoad, arranges for that call to return false.
bool abandonLoad(ucontext_t &stopped);

} // namespace hpdl::memory
