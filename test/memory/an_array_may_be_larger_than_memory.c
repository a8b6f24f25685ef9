// RUN: %hpdlc -O2 %s -o %t
// RUN: %mpirun -np 2 %t | FileCheck %s
// CHECK: 2016
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const long rows = 64, width = 1L << 33; // 4 TiB.
  long(*a)[width] = malloc(rows * sizeof *a);
  if (!a) return 1;
#pragma hpdl independent
  for (long i = 0; i < rows; i++) a[i][5] = i;
  long sum = 0;
#pragma hpdl independent
  for (long i = 0; i < rows; i++) sum += a[i][5];
  printf("%ld\n", sum);
  free(a);
}
