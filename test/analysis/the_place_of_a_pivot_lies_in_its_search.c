// RUN: %compare %s --ranks 3
// MAX-BYTES: 1.5e6
// Each step needs one row on every rank. To gather the matrix in each would take 30 MB.
#include <stdio.h>
#include <stdlib.h>

static int pivot(int n, unsigned long *row, int k) {
  int best = k;
  for (int j = k + 1; j < n; j++)
    if (row[j] % 101 > row[best] % 101) best = j;
  const unsigned long kept = row[k];
  row[k] = row[best], row[best] = kept;
  return best;
}

static unsigned long beyond(int n, const unsigned long *row) {
  int last = -1;
  for (int j = n - 1; j >= 0; j--)
    if (row[j] % 3 == 0 && j > last) last = j + n;
  return row[last + 1];
}

int main(int argc, char **argv) {
  const int n = 130 + argc;
  unsigned long *a = malloc(sizeof *a * n * n), sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] = i * j * j + 7 * i + j;
  for (int k = 0; k < n - 40; k++) {
    const int best = pivot(n, a + k * n, k);
    sum = 31 * sum + best;
    if (k % 30 == 0) sum += beyond(n, a + (n - 3) * n);
#pragma hpdl independent
    for (int i = k + 1; i < n; i++)
      for (int j = 0; j < n; j++) a[i * n + j] = 3 * a[i * n + j] + a[k * n + j] / 2;
  }
  printf("%lu\n", sum);
}
