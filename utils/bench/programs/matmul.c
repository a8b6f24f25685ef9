// Dense matrix products, in tiles. The right factor changes between them, so it travels each time.
#include "bench.h"

enum { TILE = 16 };

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*a)[n] = malloc(n * sizeof *a), (*b)[n] = malloc(n * sizeof *b), (*c)[n] = malloc(n * sizeof *c);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j] = c[i][j] = pattern(i, j);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int top = 0; top < n; top += TILE)
      for (int first = 0; first < n; first += TILE)
        for (int i = top; i < smaller(top + TILE, n); i++)
          for (int k = first; k < smaller(first + TILE, n); k++)
            for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) b[i][j] = c[i][j] / n;
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * c[i][j];
  report(start, sum);
  free(a);
  free(b);
  free(c);
}
