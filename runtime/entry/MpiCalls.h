// What the files that interpose the program's calls of MPI share.
#pragma once

#include <mpi.h>

namespace hpdl {

/// Whether a call with this return address is the program's own, on several ranks and outside `local`.
bool isSerialCode(const void *caller);

/// What such code means by a communicator. Ends the job if that has several ranks.
MPI_Comm narrowedToOneRank(const char *call, MPI_Comm communicator);

} // namespace hpdl
