// Repeated 2D FFTs in place, with the loops of examples/fft2d.c: a plan for a row, and a strided one for a
// column.
#include "square.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double complex(*a)[n] = fftw_malloc(n * sizeof *a);
  const unsigned flags = FFTW_MEASURE;
  fftw_plan row = fftw_plan_dft_1d(n, a[0], a[0], FFTW_FORWARD, flags);
  fftw_plan column = fftw_plan_many_dft(1, &n, 1, a[0], NULL, n, 1, a[0], NULL, n, 1, FFTW_FORWARD, flags);
  fill(n, a);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl decompose a(block, *)
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++) fftw_execute_dft(row, a[i], a[i]);

#pragma hpdl decompose a(*, block)
#pragma hpdl independent
#pragma omp parallel for
    for (int j = 0; j < n; j++) fftw_execute_dft(column, &a[0][j], &a[0][j]);
  }
  finish(start, n, a);
  fftw_destroy_plan(row);
  fftw_destroy_plan(column);
}
