// Jacobi sweeps on a grid whose edges wrap around.
#include "grid.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u), (*v)[n] = malloc(n * sizeof *v);
  fill(n, u, v);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      const int up = (i + n - 1) % n, down = (i + 1) % n;
      v[i][0] = 0.25 * (u[up][0] + u[down][0] + u[i][n - 1] + u[i][1]);
      for (int j = 1; j < n - 1; j++) v[i][j] = 0.25 * (u[up][j] + u[down][j] + u[i][j - 1] + u[i][j + 1]);
      v[i][n - 1] = 0.25 * (u[up][n - 1] + u[down][n - 1] + u[i][n - 2] + u[i][0]);
    }
    double(*old)[n] = u;
    u = v;
    v = old;
  }
  finish(start, n, u, v);
}
