// The process id that the program sees, which is rank 0's.
#pragma once

namespace hpdl::serial {

/// Collective, at start-up.
void shareProcessId();

} // namespace hpdl::serial
