// The runtime's handler for SIGSEGV. It stays installed, and passes on the faults that are the program's own.
#pragma once

#include <csignal>

namespace hpdl::memory {

void catchFaults();
/// Lets handlers run on this thread although its stack has overflowed. The program does not see that.
void provideSignalStack();

/// In a served program: ends the job if this is no longer a copy of its caller's memory.
inline void (*checkAccess)(const void *address) = nullptr;

/// For each call of sigaction. Takes SIGSEGV out of the mask of `wanted`, and returns true if it has dealt
/// with the call.
bool interceptAction(int number, struct sigaction *wanted, struct sigaction *previous);

} // namespace hpdl::memory
