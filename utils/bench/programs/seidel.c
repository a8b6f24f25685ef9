// Gauss-Seidel sweeps, in place.
#include "digest.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u);
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = pattern(i, j);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl ordered
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
  }

  unsigned long digest = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) digest += mix(bits_of(u[i][j]), i, j);
  report(start, fold(digest));
  free(u);
}
