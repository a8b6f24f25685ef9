// Jacobi sweeps that test for convergence in each step.
#include "../bench.h"

#include <math.h>

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u), (*v)[n] = malloc(n * sizeof *v);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = v[i][j] = pattern(i, j);

  const double start = now();
  double change = 1;
  for (int step = 0; step < steps && change > 1e-9; step++) {
    change = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(max : change)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
        const double here = fabs(v[i][j] - u[i][j]);
        if (here > change) change = here;
      }
    double(*old)[n] = u;
    u = v;
    v = old;
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * u[i][j];
  report(start, sum);
  free(u);
  free(v);
}
