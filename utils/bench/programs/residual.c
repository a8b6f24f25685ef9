// Jacobi sweeps with a residual each step, plain boundary loops, and the step in another file.
#include "bench.h"
#include "residual_step.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u), (*v)[n] = malloc(n * sizeof *v);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = v[i][j] = pattern(i, j);

  const double start = now();
  double residual = 1;
  for (int count = 0; count < steps && residual > 1e-12; count++) {
    residual = step(n, u, v);
    double(*old)[n] = u;
    u = v;
    v = old;
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * u[i][j];
  report(start, sum + residual);
  free(u);
  free(v);
}
