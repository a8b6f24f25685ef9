// Under a cyclic schedule, a rank's last thread need not have its last iteration.
// RUN: %hpdlc --hpdl-openmp -fopenmp %s -o %t -lm
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 %mpirun -np 2 %t | FileCheck %s
// CHECK: range 1
// CHECK-NEXT: reset 1
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 400 };
static double y[N];

int main(void) {
#pragma omp parallel for schedule(static, 10)
  for (int i = 0; i < N; i++) y[i] = log(i == 15 ? -1 : i == 25 ? 0 : 1);
  printf("range %d\n", errno == ERANGE);
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    errno = 0;
    y[i] = sqrt(i - 350.0);
  }
  printf("reset %d\n", errno == 0);
}
