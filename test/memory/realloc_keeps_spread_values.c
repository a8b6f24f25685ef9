// A block grows from small to large, grows in place, moves to huge pages and shrinks again.
// RUN: %compare %s
// ALSO: Inputs/elsewhere.c
#include "Inputs/elsewhere.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int counts[] = {100, 101, 2047, 2048, 2100, 9000, 300000, 310000, 200000, 5000, 40};
  long *a = NULL;
  int old = 0;
  for (int k = 0; k < 11; k++) {
    const int n = counts[k];
    a = realloc(a, n * sizeof *a);
    if (k % 2) printf("%lu\n", digest(a, (n < old ? n : old) * sizeof *a));
#pragma hpdl independent
    for (int i = 0; i < n; i++) a[i] = (i < old ? 3 * a[i] : 0) + i + k;
    old = n;
  }
  printf("%lu\n", digest(a, old * sizeof *a));
  free(a);
}
