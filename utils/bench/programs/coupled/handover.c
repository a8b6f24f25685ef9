// Hands a matrix that is split by rows to a program that splits it by columns.
#include "handover.h"
#include "../bench.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double(*u)[n] = malloc(n * sizeof *u);
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = pattern(i, j);
  // The receiver's pages are touched before the clock starts.
  take(n, u);
  checksum();
  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) u[i][i] += 1;
    take(n, u);
  }
  report(start, checksum());
}
