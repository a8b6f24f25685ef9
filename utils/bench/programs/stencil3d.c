// Diffusion in a cube, with a 7-point stencil.
#include "bench.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n][n] = malloc(n * sizeof *u), (*v)[n][n] = malloc(n * sizeof *v);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) u[i][j][k] = v[i][j][k] = pattern(i, j * n + k);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = 0.4 * u[i][j][k] + 0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                                 u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    double(*old)[n][n] = u;
    u = v;
    v = old;
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) sum += pattern(j * n + k, i) * u[i][j][k];
  report(start, sum);
  free(u);
  free(v);
}
