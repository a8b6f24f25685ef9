// The kernel is in another file, the loop has threads, and the first run dies between two saves.
// RUN: %cc -O2 %s %S/Inputs/kernel.c -o %t.serial && %t.serial > %t.out
// RUN: %hpdlc -O2 --hpdl-openmp -fopenmp %s %S/Inputs/kernel.c -o %t
// RUN: rm -rf %t.saves
// RUN: env HPDL_TILES=4x400 OMP_WAIT_POLICY=passive HPDL_CHECKPOINT=%t.saves OMP_NUM_THREADS=2 DIE=1 not %mpirun -np 2 %t
// RUN: env HPDL_TILES=4x400 OMP_WAIT_POLICY=passive HPDL_TILES_EXPLAIN=1 HPDL_CHECKPOINT=%t.saves OMP_NUM_THREADS=2 %mpirun -np 3 %t 2> %t.err | diff - %t.out
// RUN: FileCheck %s < %t.err
// CHECK-DAG: {{resum.* 20}}
// CHECK-DAG: 4 steps at a time
#include <stdio.h>
#include <stdlib.h>

void sweep(int n, double *to, const double *from);

int main(void) {
  const int n = 5003;
  const char *dies = getenv("DIE");
  double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v);
#pragma hpdl independent
  for (int i = 0; i < n; i++) u[i] = v[i] = i * 37 % 23;
  for (int t = 0; t < 45; t++) {
#pragma hpdl checkpoint every(10)
    sweep(n, v, u);
    sweep(n, u, v);
    if (dies && t == 27) exit(3);
  }
  double sum = 0;
  for (int i = 0; i < n; i++) sum += u[i] * (i % 17);
  printf("%a\n", sum);
}
