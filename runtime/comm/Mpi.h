// For the files of this folder that talk to MPI themselves.
#pragma once

#include <functional>
#include <mpi.h>
#include <mutex>
#include <span>

namespace hpdl::world {

/// Held around every call of MPI, because a Service has a thread of its own. Never held while waiting.
std::unique_lock<std::recursive_mutex> lockMpi();

MPI_Comm communicator();
/// The tag of the current step.
int tag();
/// MPI_Waitall, except that ranks that have taken different paths end the job instead of hanging.
void waitAll(std::span<MPI_Request> requests);
/// Waits in the same way. `done` calls MPI, and is not called again once it has returned true.
void waitUntil(const std::function<bool()> &done);

} // namespace hpdl::world
