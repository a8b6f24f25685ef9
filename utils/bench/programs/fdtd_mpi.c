#include "slab.h"

static void update_h(int n, double (*restrict e)[n], double (*restrict h)[n], int first, int last) {
  for (int i = first; i <= last; i++)
    for (int j = 0; j < n - 1; j++) h[i][j] += 0.3 * (e[i + 1][j] + e[i][j + 1] - 2 * e[i][j]);
}

static void update_e(int n, double (*restrict e)[n], double (*restrict h)[n], int first, int last) {
  for (int i = first; i <= last; i++)
    for (int j = 1; j < n - 1; j++) e[i][j] += 0.3 * (2 * h[i][j] - h[i - 1][j] - h[i][j - 1]);
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  double(*e)[n] = calloc(s.rows + 2, sizeof *e), (*h)[n] = calloc(s.rows + 2, sizeof *h);
  for (int i = 1; i <= s.rows; i++)
    for (int j = 0; j < n; j++) {
      e[i][j] = pattern(s.first + i - 1, j);
      h[i][j] = pattern(j, s.first + i - 1);
    }

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    MPI_Request halo[2];
    MPI_Irecv(e[s.rows + 1], n, MPI_DOUBLE, s.below, 0, MPI_COMM_WORLD, &halo[0]);
    MPI_Isend(e[1], n, MPI_DOUBLE, s.above, 0, MPI_COMM_WORLD, &halo[1]);
    update_h(n, e, h, 1, s.rows - 1);
    MPI_Waitall(2, halo, MPI_STATUSES_IGNORE);
    if (s.below != MPI_PROC_NULL) update_h(n, e, h, s.rows, s.rows);

    MPI_Irecv(h[0], n, MPI_DOUBLE, s.above, 1, MPI_COMM_WORLD, &halo[0]);
    MPI_Isend(h[s.rows], n, MPI_DOUBLE, s.below, 1, MPI_COMM_WORLD, &halo[1]);
    update_e(n, e, h, 2, s.below != MPI_PROC_NULL ? s.rows : s.rows - 1);
    MPI_Waitall(2, halo, MPI_STATUSES_IGNORE);
    if (s.above != MPI_PROC_NULL) update_e(n, e, h, 1, 1);
  }
  finish(s, start, weighted_sum(s, e[1], n));
  free(e);
  free(h);
}
