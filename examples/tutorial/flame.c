// A flame spreads through a plate. It has no directives yet: docs/guide/tutorial.md adds them.
//
//   cc -O2 flame.c energy.c -lm -o flame
//   ./flame [POINTS STEPS]
#include "energy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000, steps = argc > 2 ? atoi(argv[2]) : 200;
  if (n < 3 || steps < 0) {
    fprintf(stderr, "usage: flame [POINTS STEPS], with at least 3 points along an edge\n");
    return 2;
  }
  double(*u)[n] = calloc(n, sizeof *u), (*mixed)[n] = calloc(n, sizeof *mixed);

  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) u[i][j] = i < 0.4 * n ? 0.6 : 0.01;

  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        mixed[i][j] = 0.2 * (u[i][j] + u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);

    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        double t = mixed[i][j];
        for (int k = 0; k < 2 && t > 0.3; k++) t += 0.05 * (1 - t) * exp(-1 / t);
        u[i][j] = t;
      }

    double total = energy(n, u);
    if (step % 50 == 0) printf("step %3d: energy %.6g\n", step, total);
  }
  free(u);
  free(mixed);
  return 0;
}
