// Jacobi sweeps, after each of which plain loops set the walls.
#include "grid.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u), (*v)[n] = malloc(n * sizeof *v);
  fill(n, u, v);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; i++) {
      v[i][0] = v[i][1];
      v[i][n - 1] = v[i][n - 2];
    }
    for (int j = 0; j < n; j++) {
      v[0][j] = 1;
      v[n - 1][j] = v[n - 2][j];
    }
    double(*old)[n] = u;
    u = v;
    v = old;
  }
  finish(start, n, u, v);
}
