// The solver of ../heat.c, which hands each hundredth step to another program that draws it.
//
//   hpdlc -O2 heat.c -lm -o heat
//   hpdlc -O2 --hpdl-serve draw.c -lm -o draw
//   mpirun -np 3 ./heat [POINTS STEPS] : -np 1 ./draw
#include "draw.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

  for (int step = 1; step <= steps; step++) {
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = u[i][j] + 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
    double(*previous)[n] = u;
    u = next;
    next = previous;
    // The solver goes on while the picture is made.
    if (step % 100 == 0) draw(step, n, u);
  }
  printf("centre %.9g\n", u[n / 2][n / 2]);

  free(u);
  free(next);
  return 0;
}
