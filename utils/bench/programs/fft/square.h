// The start and the end that the forms of the 2D FFT have in common.
#pragma once

#include "../bench.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>

static inline void fill(int n, double complex (*a)[n]) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = pattern(i, j) + I * pattern(j, i);
}

static inline void finish(double start, int n, double complex (*a)[n]) {
  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += pattern(j, i) * (fabs(creal(a[i][j])) + 2 * fabs(cimag(a[i][j])));
  report(start, sum);
  fftw_free(a);
}
