// Putting the layer in place around the program, and taking it away.
#pragma once

#include "comm/Communicator.h"

namespace hpdl::io {

/// Before MPI starts.
void prepare(Communicator &comm);
/// Collective, in Context::Runtime.
void start();
/// Part of `start`: from now on, the program sees the process id of rank 0.
void shareProcessId();
/// Collective, in replicated code: what `exit` does last.
void flushAtExit();
/// Whatever this process writes from now on, it writes only if it is rank 0.
void stop();

} // namespace hpdl::io
