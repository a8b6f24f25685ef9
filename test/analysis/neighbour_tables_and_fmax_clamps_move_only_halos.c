// RUN: %compare %s --ranks 3
// One gather of an array would be 1e6 bytes.
// MAX-BYTES: 3e5
#include <math.h>
#include <stdio.h>

enum { NY = 401, NX = 100 };
static long a[NY][NX], b[NY][NX];
static int next[NY], previous[NY];

int main(void) {
  long total = 0;
  for (int i = 0; i < NY; i++) next[i] = (i + 1) % NY, previous[i] = (i + NY - 1) % NY;
#pragma hpdl decompose a(block, *), b(block, *)
#pragma hpdl independent
  for (int i = 0; i < NY; i++)
    for (int j = 0; j < NX; j++) a[i][j] = (i * i + j) % 97;
#pragma hpdl independent
  for (int i = 0; i < NY; i++)
    for (int j = 0; j < NX; j++) b[i][j] = a[next[i]][j] + 3 * a[previous[i]][j];
#pragma hpdl independent
  for (int i = 0; i < NY; i++) {
    const int above = fmin(fmax(i - 2, 0), NY - 1), below = fmin(i + 2, NY - 1);
    for (int j = 0; j < NX; j++) total += i * (b[above][j] + 5 * b[below][j]);
  }
  printf("%ld\n", total);
  return 0;
}
