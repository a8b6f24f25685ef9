/* Counts calls of MPI_Isend. In Open MPI and MPICH alike, each argument fits a register. */
long messages_sent;

__attribute__((weak)) int PMPI_Isend(void *, long, void *, long, long, void *, void *);

int MPI_Isend(void *buffer, long count, void *type, long to, long tag, void *communicator, void *request) {
  messages_sent++;
  return PMPI_Isend(buffer, count, type, to, tag, communicator, request);
}
