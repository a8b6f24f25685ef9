// RUN: %compare %s --ranks 2,3
// MAX-BYTES: 1e4
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int n = 400001;
  long *a = calloc(n, sizeof *a), sum = 0;
#pragma hpdl decompose a[n](cyclic)
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++)
      if (a[i] % 3 != 1) a[i] = i + step;
#pragma hpdl independent
    for (int i = 0; i < n; i++) sum += a[i] % 7;
  }
  printf("%ld\n", sum);
}
