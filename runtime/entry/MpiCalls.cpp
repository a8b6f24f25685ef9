// A program with directives may start and end MPI for its `local` blocks. The runtime has to outlast both
// calls.
#include "base/Hooks.h"
#include "platform/Interpose.h"

#include <mpi.h>

namespace hpdl {

HPDL_INTERPOSE(int, MPI_Init, (int *count, char ***words)) {
  return hooks::provideMpi() ? MPI_SUCCESS : original()(count, words);
}

HPDL_INTERPOSE(int, MPI_Init_thread, (int *count, char ***words, int required, int *provided)) {
  return hooks::provideMpi() ? MPI_Query_thread(provided) : original()(count, words, required, provided);
}

HPDL_INTERPOSE(int, MPI_Finalize, ()) { return hooks::provideMpi() ? MPI_SUCCESS : original()(); }

} // namespace hpdl
