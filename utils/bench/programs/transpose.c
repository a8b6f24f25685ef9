// Adds the transpose of one matrix to another, in tiles. Both are split by rows.
#include "bench.h"

enum { TILE = 32 };

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*a)[n] = malloc(n * sizeof *a), (*b)[n] = malloc(n * sizeof *b);
#pragma hpdl decompose a(block, *), b(block, *)
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j] = pattern(i, j);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int top = 0; top < n; top += TILE)
      for (int left = 0; left < n; left += TILE)
        for (int i = top; i < smaller(top + TILE, n); i++)
          for (int j = left; j < smaller(left + TILE, n); j++) b[i][j] += a[j][i];
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) a[i][j] += 1;
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * b[i][j];
  report(start, sum);
  free(a);
  free(b);
}
