// FFTW's own library for threads is one.
// FLAGS: -lfftw3_threads -lfftw3
// RUN: %compare --ranks 2 %s
#include <fftw3.h>
#include <stdio.h>

int main(void) {
  enum { N = 48 };
  fftw_init_threads();
  double *a = fftw_alloc_real(N * N);
  fftw_plan plan = fftw_plan_r2r_2d(N, N, a, a, FFTW_DHT, FFTW_DHT, FFTW_ESTIMATE);
#pragma hpdl independent
  for (int i = 0; i < N * N; i++) a[i] = i % 7;
  fftw_execute(plan);
  printf("%a\n", a[N + 5]);
  fftw_destroy_plan(plan);
  fftw_cleanup_threads();
}
