// Heat spreads from a hot disc through a square plate whose edges are kept cold.
//
//   hpdlc -O2 heat.c -lm -o heat
//   mpirun -np 2 ./heat [POINTS STEPS]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef DRAW
#include "coupled/draw.h"
#endif

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000, steps = argc > 2 ? atoi(argv[2]) : 1000;
  if (n < 3 || steps < 0) {
    fprintf(stderr, "usage: heat [POINTS STEPS], with at least 3 points along an edge\n");
    return 2;
  }
  double(*u)[n] = calloc(n, sizeof *u);
  double(*next)[n] = calloc(n, sizeof *next);

#pragma hpdl independent
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) u[i][j] = hypot(i - 0.45 * n, j - 0.3 * n) < 0.05 * n ? 100 : 0;

  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = u[i][j] + 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
    double(*previous)[n] = u;
    u = next;
    next = previous;
#ifdef DRAW
    if (step % 100 == 99) draw(step + 1, n, u);
#endif
  }

  double total = 0, hottest = 0;
  int row = 0, column = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      total += u[i][j];
      if (u[i][j] > hottest) {
        hottest = u[i][j];
        row = i;
        column = j;
      }
    }
  printf("mean temperature %.9g\n", total / n / n);
  printf("hottest point    %.9g at (%d, %d)\n", hottest, row, column);
  printf("centre           %.9g\n", u[n / 2][n / 2]);

  free(u);
  free(next);
  return 0;
}
