#include "slab.h"

#include <string.h>

enum { TILE = 32 };

static void add_transpose(int rows, int columns, const double *restrict a, long a_width, double *restrict b,
                          long b_width) {
  for (int top = 0; top < rows; top += TILE)
    for (int left = 0; left < columns; left += TILE)
      for (int i = top; i < smaller(top + TILE, rows); i++)
        for (int j = left; j < smaller(left + TILE, columns); j++) b[i * b_width + j] += a[j * a_width + i];
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  double(*a)[n] = malloc(s.rows * sizeof *a), (*b)[n] = malloc(s.rows * sizeof *b);
  const size_t block_bytes = sizeof(double) * s.rows * (n / s.ranks + 1);
  double *outgoing = malloc(block_bytes), *incoming = malloc(block_bytes);
  for (int i = 0; i < s.rows; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j] = pattern(s.first + i, j);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    if (s.ranks == 1) add_transpose(n, n, a[0], n, b[0], n);
    for (int shift = 1; shift < s.ranks; shift++) {
      const int to = (s.rank + shift) % s.ranks, from = (s.rank + s.ranks - shift) % s.ranks;
      const int to_first = first_row(n, to, s.ranks), to_rows = first_row(n, to + 1, s.ranks) - to_first;
      const int from_first = first_row(n, from, s.ranks),
                from_rows = first_row(n, from + 1, s.ranks) - from_first;
      MPI_Request requests[2];
      MPI_Irecv(incoming, from_rows * s.rows, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, &requests[0]);
      for (long i = 0; i < s.rows; i++)
        memcpy(outgoing + i * to_rows, &a[i][to_first], to_rows * sizeof(double));
      MPI_Isend(outgoing, s.rows * to_rows, MPI_DOUBLE, to, 0, MPI_COMM_WORLD, &requests[1]);
      if (shift == 1) add_transpose(s.rows, s.rows, &a[0][s.first], n, &b[0][s.first], n);
      MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      add_transpose(s.rows, from_rows, incoming, s.rows, &b[0][from_first], n);
    }
    for (int i = 0; i < s.rows; i++)
      for (int j = 0; j < n; j++) a[i][j] += 1;
  }
  finish(s, start, weighted_sum(s, b[0], n));
  free(a);
  free(b);
  free(outgoing);
  free(incoming);
}
