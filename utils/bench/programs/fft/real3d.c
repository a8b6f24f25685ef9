// A real 3D FFT in place and its inverse, by one plan each. A step has both, and scales the result back.
#include "../bench.h"

#include <fftw3.h>

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2), padded = 2 * (n / 2 + 1);
  double(*a)[n][padded] = fftw_malloc(n * sizeof *a);
  fftw_plan forward = fftw_plan_dft_r2c_3d(n, n, n, a[0][0], (fftw_complex *)a, FFTW_MEASURE),
            back = fftw_plan_dft_c2r_3d(n, n, n, (fftw_complex *)a, a[0][0], FFTW_MEASURE);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < padded; k++) a[i][j][k] = pattern(i + j, k);

  const double start = now();
  for (int step = 0; step < steps; step++) {
    fftw_execute(forward);
    fftw_execute(back);
#pragma hpdl independent
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) a[i][j][k] *= 1.0 / n / n / n;
  }

  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) sum += pattern(k, i + j) * a[i][j][k];
  report(start, sum);
  fftw_destroy_plan(forward);
  fftw_destroy_plan(back);
  fftw_free(a);
}
