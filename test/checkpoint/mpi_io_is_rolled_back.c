// RUN: %in-empty-folder && %hpdlc -w %s -o program && ./program > expected && mv data whole
// RUN: export HPDL_CHECKPOINT=saves && not env DIE=6 %mpirun -np 2 ./program
// RUN: ./program 2> err | cmp - expected && grep 'resuming after 4 steps' err && cmp data whole
// RUN: not ./program open 2>&1 | grep 'MPI has data open, and its state cannot be saved'
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static MPI_File opened(void) {
  MPI_File file;
  MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  return file;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc > 1) opened();
  int total = 0;
  for (int t = 0; t < 10; t++) {
#pragma hpdl checkpoint every(4) keep(total)
    MPI_File file = opened();
    if (t > 0) MPI_File_read_at(file, 0, &total, 1, MPI_INT, MPI_STATUS_IGNORE);
    total += t;
    MPI_File_write_at(file, 0, &total, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 4 * t + 4, &total, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    if (getenv("DIE") && atoi(getenv("DIE")) == t) _exit(3);
  }
  printf("%d\n", total);
  MPI_Finalize();
}
