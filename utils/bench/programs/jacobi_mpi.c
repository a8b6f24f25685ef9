#include "slab.h"

static void sweep(int n, double (*restrict u)[n], double (*restrict v)[n], int first, int last) {
  for (int i = first; i <= last; i++)
    for (int j = 1; j < n - 1; j++) v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  double(*u)[n] = calloc(s.rows + 2, sizeof *u), (*v)[n] = calloc(s.rows + 2, sizeof *v);
  for (int i = 1; i <= s.rows; i++)
    for (int j = 0; j < n; j++) u[i][j] = v[i][j] = pattern(s.first + i - 1, j);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    MPI_Request halo[4];
    start_halo(s, u[0], n, halo);
    sweep(n, u, v, 2, s.rows - 1);
    MPI_Waitall(4, halo, MPI_STATUSES_IGNORE);
    if (s.above != MPI_PROC_NULL) sweep(n, u, v, 1, 1);
    if (s.below != MPI_PROC_NULL) sweep(n, u, v, s.rows, s.rows);
    double(*old)[n] = u;
    u = v;
    v = old;
  }
  finish(s, start, weighted_sum(s, u[1], n));
  free(u);
  free(v);
}
