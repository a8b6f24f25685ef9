#include "solver.h"

#include <stdlib.h>

static double detail;

// Measures what a wide filter removes.
void analyse(int n, double u[n][n]) {
  static void *room[2];
  if (!room[0]) room[0] = calloc(n, sizeof *u), room[1] = calloc(n, sizeof *u);
  double(*smooth)[n] = room[0], (*next)[n] = room[1];
#pragma hpdl independent
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) smooth[i][j] = SMOOTH(u, i, j);
  for (int sweep = 2; sweep < sweeps; sweep++) {
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) next[i][j] = SMOOTH(smooth, i, j);
    double(*old)[n] = smooth;
    smooth = next;
    next = old;
  }
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) detail += (u[i][j] - smooth[i][j]) * (u[i][j] - smooth[i][j]);
}

double checksum(void) { return detail; }
