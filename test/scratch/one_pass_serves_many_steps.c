// Stencils on a flat array and on rows, with walls, a test for convergence and a checkpoint.
// RUN: %in-empty-folder && %cc -O2 %s -lm -o serial && ./serial > expected && %hpdlc -O2 %s -lm -o program
// RUN: export HPDL_MEMORY=2M HPDL_SCRATCH=. HPDL_TILES_EXPLAIN=1
// RUN: ./program 2> err | cmp - expected && FileCheck %s < err
// RUN: env HPDL_SCRATCH_CACHE=off %mpirun -np 2 ./program 2> err | cmp - expected && FileCheck %s < err
// RUN: not env HPDL_CHECKPOINT=saves DIE=1 HPDL_TILES=7x5 %mpirun -np 3 ./program
// RUN: env HPDL_CHECKPOINT=saves HPDL_TILES=7x5 %mpirun -np 3 ./program 2> err | cmp - expected && grep resuming err
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 3001, n = 300 };
static double a[rows][n], b[rows][n];

int main(void) {
  double **u = malloc(rows * sizeof *u), **v = malloc(rows * sizeof *v), change = 1;
  const char *dies = getenv("DIE");
  for (int i = 0; i < rows; i++) u[i] = calloc(n, sizeof **u), v[i] = calloc(n, sizeof **v);
#pragma hpdl independent
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j] = (i * 37 + j * 11) % 23;

  // CHECK-DAG: :[[@LINE+1]]: hpdl: {{[4-9][0-9]}} steps at a time, {{.*}} at a time from the disk
  for (int t = 0; t < 70; t++) {
#pragma hpdl checkpoint every(50)
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
#pragma hpdl independent
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < n; j++) a[i][j] = b[i][j] + (j == 0);
    if (dies && t == 60) exit(3);
  }

#pragma hpdl independent
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) u[i][j] = v[i][j] = a[i][j] * (i % 5);
  int steps = 0;
  // CHECK-DAG: :[[@LINE+1]]: hpdl: {{[0-9]+}} steps at a time, {{.*}} at a time from the disk
  while (change > 0.5 && steps < 90) {
    change = 0;
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 0; j < n; j++) {
        v[i][j] = (u[i - 1][j] + u[i][j] + u[i + 1][j]) / 3;
        change = fmax(change, fabs(v[i][j] - u[i][j]));
      }
    double **old = u;
    u = v, v = old, steps++;
  }
  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) sum += (u[i][j] + a[i][j]) * (i % 7 + j % 3);
  printf("%d %a %a\n", steps, change, sum);
}
