// RUN: %hpdlc -Werror %s -o %t
// RUN: rm -f %t.log && %mpirun -np 3 %t %t.log | sort | FileCheck %s
// RUN: sort %t.log | FileCheck %s
// CHECK: rank 0
// CHECK-NEXT: rank 1
// CHECK-NEXT: rank 2
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("rank %d\n", rank);
  fprintf(fopen(argv[1], "a"), "rank %d\n", rank);
  return MPI_Finalize();
}
