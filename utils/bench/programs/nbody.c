// Gravity between all pairs of SIZE bodies.
#include "bench.h"

#include <math.h>

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*x)[3] = malloc(n * sizeof *x), (*v)[3] = calloc(n, sizeof *v);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) x[i][k] = 1 + sin(i * (k + 1.3));

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      double pull[3] = {0, 0, 0};
      for (int j = 0; j < n; j++) {
        const double dx = x[j][0] - x[i][0], dy = x[j][1] - x[i][1], dz = x[j][2] - x[i][2];
        const double squared = dx * dx + dy * dy + dz * dz + 0.01, force = 1 / (squared * sqrt(squared));
        pull[0] += force * dx;
        pull[1] += force * dy;
        pull[2] += force * dz;
      }
      for (int k = 0; k < 3; k++) v[i][k] += 0.01 * pull[k] / n;
    }
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int k = 0; k < 3; k++) x[i][k] += 0.01 * v[i][k];
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++) sum += pattern(j, i) * x[i][j];
  report(start, sum);
  free(x);
  free(v);
}
