// RUN: %hpdlc -O1 %s -o %t
// RUN: env HPDL_CACHE=1 HPDL_TILES_EXPLAIN=1 %t 2>&1 | FileCheck --implicit-check-not='steps at a time' %s
// Each step spans the whole cube, and touches two of its planes.
// CHECK-DAG: one step at a time: the loops do not move up
// CHECK-DAG: {{^}}result 63.0
#include <stdio.h>

static double u[400][64][16];

int main(void) {
  for (int j = 1; j < 64; j++) {
#pragma hpdl independent
    for (int i = 0; i < 400; i++)
      for (int k = 0; k < 16; k++) u[i][j][k] = u[i][j - 1][k] + 1;
  }
  printf("result %.1f\n", u[200][63][5]);
}
