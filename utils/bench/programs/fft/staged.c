// Repeated 2D FFTs in place. Columns go eight at a time through a scratch array, where they are contiguous.
#include "square.h"

enum { BATCH = 8 };

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  if (n % BATCH != 0) {
    fprintf(stderr, "the size must be a multiple of %d\n", BATCH);
    return 2;
  }
  double complex(*a)[n] = fftw_malloc(n * sizeof *a);
  fftw_plan line = fftw_plan_dft_1d(n, a[0], a[0], FFTW_FORWARD, FFTW_MEASURE);
#pragma hpdl decompose a(block, *)
  fill(n, a);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl decompose a(block, *)
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++) fftw_execute_dft(line, a[i], a[i]);

#pragma hpdl decompose a(*, block)
#pragma hpdl independent
#pragma omp parallel for
    for (int left = 0; left < n; left += BATCH) {
      _Alignas(64) double complex columns[BATCH][n];
      for (int i = 0; i < n; i++)
        for (int k = 0; k < BATCH; k++) columns[k][i] = a[i][left + k];
      for (int k = 0; k < BATCH; k++) fftw_execute_dft(line, columns[k], columns[k]);
      for (int i = 0; i < n; i++)
        for (int k = 0; k < BATCH; k++) a[i][left + k] = columns[k][i];
    }
  }

#pragma hpdl decompose a(block, *)
  finish(start, n, a);
  fftw_destroy_plan(line);
}
