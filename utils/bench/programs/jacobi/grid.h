// The start and the end that the forms of Jacobi have in common.
#pragma once

#include "../bench.h"

static inline void fill(int n, double (*u)[n], double (*v)[n]) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = v[i][j] = pattern(i, j);
}

static inline void finish(double start, int n, double (*u)[n], double (*v)[n]) {
  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * u[i][j];
  report(start, sum);
  free(u);
  free(v);
}
