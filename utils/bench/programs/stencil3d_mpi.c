#include "slab.h"

static void sweep(int n, double (*restrict u)[n][n], double (*restrict v)[n][n], int first, int last) {
  for (int i = first; i <= last; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++)
        v[i][j][k] = 0.4 * u[i][j][k] + 0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                               u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  double(*u)[n][n] = calloc(s.rows + 2, sizeof *u), (*v)[n][n] = calloc(s.rows + 2, sizeof *v);
  for (int i = 1; i <= s.rows; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) u[i][j][k] = v[i][j][k] = pattern(s.first + i - 1, j * n + k);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    MPI_Request halo[4];
    start_halo(s, u[0][0], n * n, halo);
    sweep(n, u, v, 2, s.rows - 1);
    MPI_Waitall(4, halo, MPI_STATUSES_IGNORE);
    if (s.above != MPI_PROC_NULL) sweep(n, u, v, 1, 1);
    if (s.below != MPI_PROC_NULL) sweep(n, u, v, s.rows, s.rows);
    double(*old)[n][n] = u;
    u = v;
    v = old;
  }
  finish(s, start, weighted_sum(s, u[1][0], n * n));
  free(u);
  free(v);
}
