// The row a[i] has a new name in each pass over a loop, which must not keep the analysis from settling.
// RUN: %compare --ranks 3 %s
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = 20 + argc;
  long **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = malloc(n * sizeof(long));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = i * j;
  for (int i = 0; i < n; i++) a[i][0] = i;
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i][1] += a[i][0];
  printf("%ld\n", a[n - 1][1]);
}
