// A transform leaves its result split by columns. A nest whose inner loop is seen to be independent follows that,
// so a step has two transposes of 25 kB, and not four.
// FLAGS: -lfftw3
// MAX-BYTES: 170000
// RUN: %compare --ranks 3 %s
#include <fftw3.h>
#include <stdio.h>

static int n = 64, half = 33;

int main(void) {
  double *u = fftw_alloc_real(n * n), energy = 0;
  fftw_complex *hat = fftw_alloc_complex(n * half);
  const fftw_plan forward = fftw_plan_dft_r2c_2d(n, n, u, hat, FFTW_MEASURE);
  const fftw_plan back = fftw_plan_dft_c2r_2d(n, n, hat, u, FFTW_MEASURE);
#pragma hpdl independent
  for (int k = 0; k < n * n; k++) u[k] = k % 23;

  for (int step = 0; step < 3; step++) {
    fftw_execute(forward);
    int i;
#pragma hpdl independent
    for (int j = 0; j < n; j++)
      for (i = 0; i < half; i++) {
        const int ky = j <= n / 2 ? j : j - n;
        const double factor = 1 / (1 + 1e-3 * (i * i + ky * ky)) / (n * n);
        hat[j * half + i][0] *= factor, hat[j * half + i][1] *= factor;
        energy += hat[j * half + i][0] * hat[j * half + i][0];
      }
    fftw_execute(back);
    printf("%d\n", i);
  }
  printf("%.5g %.5g %.5g\n", energy, u[77], u[n * n / 2]);
}
