// The plain loop runs on closed data, since a plan for each record would cost more. One entry leads into a spread array.
// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc -O1 %s -o %t
// RUN: env HPDL_SHARE=always HPDL_PROFILE=%t.json %mpirun -np 2 %t
// RUN: FileCheck %s < %t.json
// CHECK: "fault"
#include <stdio.h>
#include <stdlib.h>

enum { records = 3001, n = 40009 };

int main(void) {
  double *field = calloc(n, sizeof *field), **table = malloc(records * sizeof *table), sum = 0;
  for (int r = 0; r < records; r++) {
    table[r] = malloc(3 * sizeof **table);
    for (int k = 0; k < 3; k++) table[r][k] = r % 7 + k;
  }
  table[5] = field + 9000;
  table[records - 1] = field + n - 9000;
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) field[i] += i % 13 + step;
    for (int r = 0; r < records; r++) sum += table[r][r % 3]++;
    printf("%g\n", sum);
  }
}
