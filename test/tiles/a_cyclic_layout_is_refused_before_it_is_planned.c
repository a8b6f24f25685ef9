// RUN: %hpdlc -O1 %s -o %t
// RUN: env HPDL_TILES=4x3 HPDL_TILES_EXPLAIN=1 %mpirun -np 2 %t 2>&1 | FileCheck %s --implicit-check-not='steps at a time'
// CHECK-DAG: one step at a time: the loops do not move up through blocks of rows together
// CHECK-DAG: 256
#include <stdio.h>

static double a[4000], b[4000];

int main(void) {
#pragma hpdl decompose a(cyclic(500)), b(cyclic(500))
  for (int t = 0; t < 4; t++) {
#pragma hpdl independent
    for (int i = 1; i < 3999; i++) b[i] = a[i - 1] + a[i + 1] + (t == 0) * 2;
#pragma hpdl independent
    for (int i = 1; i < 3999; i++) a[i] = b[i - 1] + b[i + 1];
  }
  printf("%g\n", a[2000]);
}
