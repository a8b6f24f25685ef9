// RUN: %hpdlc -O1 %s -o %t
// RUN: env HPDL_CACHE=1 HPDL_TILES_EXPLAIN=1 %mpirun -np 2 %t 2>&1 | FileCheck --implicit-check-not='so many ranks' %s
// RUN: env HPDL_CACHE=1 HPDL_TILES_EXPLAIN=1 %mpirun -np 6 %t 2>&1 | FileCheck --check-prefixes=CHECK,MANY %s
// MANY-DAG: one step at a time: on so many ranks
// CHECK-DAG: {{^}}result 1.0
#include <stdio.h>

static double u[4000][100], v[4000][100];

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < 4000; i++)
    for (int j = 0; j < 100; j++) u[i][j] = v[i][j] = 1;
  for (int step = 0; step < 12; step++) {
#pragma hpdl independent
    for (int i = 1; i < 3999; i++)
      for (int j = 0; j < 100; j++) v[i][j] = (u[i - 1][j] + u[i + 1][j]) / 2;
#pragma hpdl independent
    for (int i = 1; i < 3999; i++)
      for (int j = 0; j < 100; j++) u[i][j] = v[i][j];
  }
  printf("result %.1f\n", u[2000][50]);
}
