// RUN: %hpdlc -Wall -Werror %s -o %t
// RUN: %t | FileCheck %s
// RUN: %mpirun -np 3 %t | FileCheck %s --check-prefixes=THREE,CHECK
// RUN: %hpdlc -DSTARTS %s -o %t.starts
// RUN: %t.starts | FileCheck %s
// RUN: %mpirun -np 3 %t.starts | FileCheck %s --check-prefixes=THREE,CHECK
// THREE:      rank 0 of 3
// THREE-NEXT: rank 1 of 3
// THREE-NEXT: rank 2 of 3
// CHECK: 499500 999000
//
// Rank 0 waits inside MPI for a rank that has ended the program.
// RUN: (%mpirun -np 2 %t leave 2>&1 || echo "status $?") | FileCheck %s --check-prefix=LEAVE
// LEAVE: rank 1 has ended the program, and another rank cannot be stopped
// LEAVE: status 4
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static long a[N];

int main(int argc, char **argv) {
#ifdef STARTS
  MPI_Init(&argc, &argv);
#endif
  long sum = 0, twice = 0;
#pragma hpdl decompose a(cyclic)
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] = i;
#pragma hpdl local
  {
    int rank = 0, size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1 && rank == 1) exit(4);
    for (int i = rank; i < N; i += size) {
      sum += a[i];
      a[i] *= 2;
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    printf("rank %d of %d\n", rank, size);
  }
#ifdef STARTS
  MPI_Finalize();
#endif
  for (int i = 0; i < N; i++) twice += a[i];
  printf("%ld %ld\n", sum, twice);
  return 0;
}
