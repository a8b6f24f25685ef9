// RUN: %hpdlc -Werror %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: %mpirun -np 3 %t 2> notes | FileCheck %s && FileCheck %s --check-prefix=NOTE < notes
// RUN: not %mpirun -np 2 %t keep 2>&1 | FileCheck %s --check-prefix=KEPT
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 20000 };

int main(int argc, char **argv) {
  int wasRunning, hasEnded;
  MPI_Initialized(&wasRunning);
  MPI_Init(&argc, &argv);
  long *cells = malloc(N * sizeof *cells), *copy = malloc(N * sizeof *copy), mine = 0, total;
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#pragma hpdl independent
  for (int i = 0; i < N; i++) mine += cells[i] = i + rank;
  MPI_Allreduce(&mine, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring);
  MPI_Sendrecv(cells, N, MPI_LONG, 0, 0, copy, N, MPI_LONG, 0, 0, ring, MPI_STATUS_IGNORE);
  // CHECK: rank 0 of 1: 199990000 19999
  printf("rank %d of %d: %ld %ld\n", rank, size, total, copy[N - 1]);

  int key, inherited;
  void *value;
  MPI_Comm child;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, cells);
  MPI_Comm_dup(MPI_COMM_WORLD, &child);
  MPI_Comm_get_attr(child, key, &value, &inherited);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  // CHECK-NEXT: inherited 1, refused 1
  printf("inherited %d, refused %d\n", inherited, MPI_Send(&key, 1, MPI_INT, 1, 0, MPI_COMM_WORLD) != MPI_SUCCESS);

  MPI_Comm all;
#pragma hpdl local
  {
    MPI_Comm_dup(MPI_COMM_WORLD, &all);
    MPI_Comm_size(all, &size);
  }
  // CHECK-NEXT: 3 inside
  printf("%d inside\n", size);
  // KEPT: hpdl: MPI_Barrier is given a communicator of several ranks outside
  if (argc > 1) MPI_Barrier(all);

  // NOTE: hpdl: note: {{.*}}calls MPI_Win_create, so rank 0 goes on alone
  MPI_Win window;
  if (MPI_Win_create(cells, sizeof *cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window) == MPI_SUCCESS)
    MPI_Win_free(&window);
  total = cells[N - 2];
#pragma hpdl local
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  // CHECK-NEXT: 19998 on 1
  printf("%ld on %d\n", total, size);
  MPI_Finalize();
  MPI_Finalized(&hasEnded);
  // CHECK-NEXT: running before 0, ended after 1
  printf("running before %d, ended after %d\n", wasRunning, hasEnded);
}
