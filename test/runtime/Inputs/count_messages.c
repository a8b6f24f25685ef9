/* Preloaded, it writes down the size of each message that a rank receives. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static long total, largest;

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *request) {
  int size;
  PMPI_Type_size(type, &size);
  total += (long)size * count;
  if (size * (long)count > largest && type != MPI_BYTE) largest = (long)size * count;
  return PMPI_Irecv(buffer, count, type, from, tag, comm, request);
}

int MPI_Finalize(void) {
  FILE *log = fopen(getenv("MESSAGE_LOG"), "a");
  fprintf(log, "%ld %ld\n", total, largest);
  fclose(log);
  return PMPI_Finalize();
}
