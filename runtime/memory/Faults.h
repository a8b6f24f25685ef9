// The runtime's handler for SIGSEGV. It stays installed, and passes on the faults that are the program's own.
#pragma once

namespace hpdl::memory {

void catchFaults();

} // namespace hpdl::memory
