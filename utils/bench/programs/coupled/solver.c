// A solver that hands each hundredth step to an analysis, which costs as much as those steps.
#include "solver.h"
#include "../bench.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), calls = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u), (*next)[n] = calloc(n, sizeof *next);
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = pattern(i, j);
  const double start = now();
  for (int step = 1; step <= calls * sweeps; step++) {
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) next[i][j] = SMOOTH(u, i, j);
    double(*old)[n] = u;
    u = next;
    next = old;
    if (step % sweeps == 0) analyse(n, u);
  }
  report(start, checksum());
}
