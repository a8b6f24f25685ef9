// `independent` says nothing of the loop inside, so an array that is split by columns must not cut that.
// FLAGS: -lfftw3
// SHARED: no
// RUN: %compare --ranks 2,5 %s
// RUN: %hpdlc --hpdl-explain -c %s -o %t 2>&1 | FileCheck --implicit-check-not=collapsed %s
#include <fftw3.h>
#include <stdio.h>

static int n = 64, half = 33;

static void shift(fftw_complex *to, fftw_complex *from) {
  // CHECK: :[[#@LINE+1]]:{{.*}}the loop over 'j' {{.*}} over 2 collapsed loops
#pragma hpdl independent
  for (int j = 0; j < n; j++)
    for (int i = 1; i < half; i++) to[j * half + i][0] = from[j * half + i - 1][0] / 2 + 1;
}

int main(void) {
  double *u = fftw_alloc_real(n * n), carried = 0;
  fftw_complex *hat = fftw_alloc_complex(n * half);
  const fftw_plan forward = fftw_plan_dft_r2c_2d(n, n, u, hat, FFTW_MEASURE);
  const fftw_plan back = fftw_plan_dft_c2r_2d(n, n, hat, u, FFTW_MEASURE);
#pragma hpdl independent
  for (int k = 0; k < n * n; k++) u[k] = k % 23;

  for (int step = 0; step < 3; step++) {
    fftw_execute(forward);
    // These inner loops are in order: by an element, by a variable, and by two pointers to one array.
#pragma hpdl independent
    for (int j = 0; j < n; j++)
      for (int k = 1; k < half; k++) hat[j * half + k][1] += hat[j * half + k - 1][1] / 2;
    fftw_execute(back), fftw_execute(forward);
#pragma hpdl independent private(carried)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < half; k++) {
        if (k == 0) carried = 0;
        hat[j * half + k][0] = carried = carried / 2 + hat[j * half + k][0] / (n * n);
      }
    fftw_execute(back), fftw_execute(forward);
    shift(hat, hat);
    fftw_execute(back);
  }
  printf("%.5g %.5g\n", u[77], u[n * n / 2]);
}
