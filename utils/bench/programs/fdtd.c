// Finite differences in the time domain: two staggered fields, each updated in place from the other.
#include "bench.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*e)[n] = malloc(n * sizeof *e), (*h)[n] = malloc(n * sizeof *h);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      e[i][j] = pattern(i, j);
      h[i][j] = pattern(j, i);
    }

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++) h[i][j] += 0.3 * (e[i + 1][j] + e[i][j + 1] - 2 * e[i][j]);
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) e[i][j] += 0.3 * (2 * h[i][j] - h[i - 1][j] - h[i][j - 1]);
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * e[i][j];
  report(start, sum);
  free(e);
  free(h);
}
