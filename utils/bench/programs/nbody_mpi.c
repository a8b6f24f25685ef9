#include "slab.h"

#include <math.h>

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  const int end = s.first + s.rows;
  double(*x)[3] = malloc(n * sizeof *x), (*v)[3] = calloc(s.rows, sizeof *v);
  for (int i = s.first; i < end; i++)
    for (int k = 0; k < 3; k++) x[i][k] = 1 + sin(i * (k + 1.3));

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    gather_rows(s, x[0], n, 3);
    for (int i = s.first; i < end; i++) {
      double pull[3] = {0, 0, 0};
      for (int j = 0; j < n; j++) {
        const double dx = x[j][0] - x[i][0], dy = x[j][1] - x[i][1], dz = x[j][2] - x[i][2];
        const double squared = dx * dx + dy * dy + dz * dz + 0.01, force = 1 / (squared * sqrt(squared));
        pull[0] += force * dx;
        pull[1] += force * dy;
        pull[2] += force * dz;
      }
      for (int k = 0; k < 3; k++) v[i - s.first][k] += 0.01 * pull[k] / n;
    }
    for (int i = s.first; i < end; i++)
      for (int k = 0; k < 3; k++) x[i][k] += 0.01 * v[i - s.first][k];
  }
  finish(s, start, weighted_sum(s, x[s.first], 3));
  free(x);
  free(v);
}
