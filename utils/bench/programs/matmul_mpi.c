#include "slab.h"

enum { TILE = 16 };

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  double(*a)[n] = malloc(s.rows * sizeof *a), (*b)[n] = malloc(n * sizeof *b),
  (*c)[n] = malloc(s.rows * sizeof *c);
  for (int i = 0; i < s.rows; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[s.first + i][j] = c[i][j] = pattern(s.first + i, j);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    gather_rows(s, b[0], n, n);
    for (int top = 0; top < s.rows; top += TILE)
      for (int first = 0; first < n; first += TILE)
        for (int i = top; i < smaller(top + TILE, s.rows); i++)
          for (int k = first; k < smaller(first + TILE, n); k++)
            for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
    for (int i = 0; i < s.rows; i++)
      for (int j = 0; j < n; j++) b[s.first + i][j] = c[i][j] / n;
  }
  finish(s, start, weighted_sum(s, c[0], n));
  free(a);
  free(b);
  free(c);
}
