// For the files of this folder that talk to MPI themselves.
#pragma once

#include <mpi.h>
#include <span>

namespace hpdl::world {

MPI_Comm communicator();
/// The tag of the current step.
int tag();
/// MPI_Waitall, except that ranks that have taken different paths end the job instead of hanging.
void waitAll(std::span<MPI_Request> requests);

} // namespace hpdl::world
