// Blocks of columns are dealt to the ranks in turn. The owner of a panel factors it, and broadcasts it.
#include "../slab.h"
#include "kernels.h"

#include <string.h>

// Column j, on the rank that has it.
static double *column_of(Slab s, int n, double *a, int j) {
  return a + (long)(j / BLOCK / s.ranks * BLOCK + j % BLOCK) * n;
}

static int owner_of(Slab s, int j) { return j / BLOCK % s.ranks; }

static void factor(Slab s, int n, double *a, double *panel) {
  int pivot[BLOCK];
  for (int k = 0; k < n; k += BLOCK) {
    const int width = smaller(BLOCK, n - k), m = n - k;
    if (owner_of(s, k) == s.rank) {
      factor_panel(m, width, column_of(s, n, a, k) + k, n, pivot);
      for (int j = 0; j < width; j++)
        memcpy(panel + (long)j * m, column_of(s, n, a, k + j) + k, m * sizeof *a);
    }
    MPI_Bcast(pivot, width, MPI_INT, owner_of(s, k), MPI_COMM_WORLD);
    MPI_Bcast(panel, m * width, MPI_DOUBLE, owner_of(s, k), MPI_COMM_WORLD);

    for (int j = s.rank * BLOCK; j < n; j += s.ranks * BLOCK) {
      const int columns = smaller(BLOCK, n - j);
      double *block = column_of(s, n, a, j) + k;
      if (j != k) exchange_rows(width, pivot, columns, block, n);
      if (j <= k) continue;
      solve_lower(width, columns, panel, m, block, n);
      subtract_product(m - width, width, columns, panel + width, m, block, block + width, n);
    }
  }
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  const int blocks = n / BLOCK / s.ranks + 1;
  double *a = calloc((size_t)n * BLOCK * blocks, sizeof *a), *panel = malloc(sizeof *panel * n * BLOCK);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    for (int j = 0; j < n; j++)
      if (owner_of(s, j) == s.rank) fill_column(n, j, column_of(s, n, a, j));
    factor(s, n, a, panel);
  }

  double sum = 0;
  for (int j = 0; j < n; j++)
    if (owner_of(s, j) == s.rank) sum += column_checksum(n, j, column_of(s, n, a, j));
  finish(s, start, sum);
  free(a);
  free(panel);
}
