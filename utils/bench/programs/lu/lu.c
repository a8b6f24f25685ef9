// Factors a matrix of SIZE x SIZE, once in each step. One panel is factored at a time, and then updates the
// blocks of columns on its right.
#include "../bench.h"
#include "kernels.h"

static void factor(int n, double *a, int *pivot) {
  for (int k = 0; k < n; k += BLOCK) {
    const int width = smaller(BLOCK, n - k);
    double *panel = a + (long)k * n + k;
    factor_panel(n - k, width, panel, n, pivot + k);

#pragma hpdl independent
#pragma omp parallel for
    for (int j = 0; j < k; j += BLOCK) exchange_rows(width, pivot + k, BLOCK, a + (long)j * n + k, n);

#pragma hpdl independent
#pragma omp parallel for
    for (int j = k + width; j < n; j += BLOCK) {
      const int columns = smaller(BLOCK, n - j);
      double *block = a + (long)j * n + k;
      exchange_rows(width, pivot + k, columns, block, n);
      solve_lower(width, columns, panel, n, block, n);
      subtract_product(n - k - width, width, columns, panel + width, n, block, block + width, n);
    }
  }
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double *a = malloc(sizeof *a * n * n);
  int *pivot = malloc(sizeof *pivot * n);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int j = 0; j < n; j++) fill_column(n, j, a + (long)j * n);
    factor(n, a, pivot);
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int j = 0; j < n; j++) sum += column_checksum(n, j, a + (long)j * n);
  report(start, sum);
  free(a);
  free(pivot);
}
