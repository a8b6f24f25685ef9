// Estimated plans keep the serial bits, also where the runtime puts transforms off to run several together.
// FLAGS: -lfftw3 -lfftw3f
// RUN: %compare --ranks 2,3 %s
#include <fftw3.h>
#include <stdio.h>
#include <string.h>

enum { N = 222, M = 331, SIZE = 2 * N * M + 64 };

static void fill(double *a, int seed) {
#pragma hpdl independent
  for (int k = 0; k < SIZE; k++) a[k] = ((k * 37 + k / 11 + seed) % 101 - 50) / 7.0;
}

static void show(const char *name, const void *array) {
  unsigned long hash = 0, word;
  for (int k = 0; k < SIZE; k++) memcpy(&word, (const char *)array + 8 * k, 8), hash = hash * 1000003 + word;
  printf("%s %lx\n", name, hash);
}

int main(void) {
  const int n = N;
  const unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;
  double *x = fftw_alloc_real(SIZE), *y = fftw_alloc_real(SIZE);
  fftw_complex *a = (fftw_complex *)x, *b = (fftw_complex *)y;
  fftw_plan same = fftw_plan_many_dft(1, &n, 1, a, NULL, M, 1, a, NULL, M, 1, FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_plan apart = fftw_plan_many_dft(1, &n, 1, a, NULL, M, 1, b, NULL, M, 1, FFTW_BACKWARD, flags);
  fftw_plan real = fftw_plan_many_dft_r2c(1, &n, 1, x, NULL, M, 1, b, NULL, M, 1, flags);
  fftw_plan cosines = fftw_plan_many_r2r(1, &n, 1, x, NULL, 2 * M, 1, x, NULL, 2 * M, 1, &(fftw_r2r_kind){FFTW_REDFT10}, flags);
  fftwf_complex *f = (fftwf_complex *)y;
  fftwf_plan single = fftwf_plan_many_dft(1, &n, 1, f, NULL, 2 * M - 1, 1, f, NULL, 2 * M - 1, 1, FFTW_FORWARD, flags);
  fftw_plan local = fftw_plan_many_dft(1, &n, 1, a, NULL, M, 1, b, NULL, 1, 1, FFTW_FORWARD, flags);

  fill(x, 1), fill(y, 2);
#pragma hpdl independent
  for (int j = 0; j < M; j++) fftw_execute_dft(same, a + j, a + j);
  show("in place", x);
#pragma hpdl independent
  for (int j = M - 1; j >= 0; j -= 2) fftw_execute_dft(apart, a + j, b + j);
  show("downwards", y);
#pragma hpdl independent
  for (int j = 0; j < M; j++) fftw_execute_dft_r2c(real, x + j, b + j);
  show("real", y);
#pragma hpdl independent schedule(cyclic, 5)
  for (int j = 0; j < 2 * M; j++) fftw_execute_r2r(cosines, x + j, x + j);
  show("cosines", x);
#pragma hpdl independent
  for (int j = 0; j < M; j++) {
    fftw_execute_dft(same, a + j, a + j);
    fftw_execute_dft(apart, a + j, b + j);
  }
  show("one after the other", y);
#pragma hpdl independent
  for (int j = 0; j < M - 2; j += 3) {
    fftw_execute_dft(apart, a + j, a + j + 1);
    fftw_execute_dft(apart, a + j + 1, a + j + 2);
  }
  show("each from the last", x);
  double first[M];
#pragma hpdl independent
  for (int j = 0; j < M; j++) {
    fftw_execute_dft(same, b + j, b + j);
    first[j] = b[M + j][0];
  }
  printf("read at once %a %a\n", first[3], first[M - 2]);
#pragma hpdl independent
  for (int j = 0; j < M; j++) {
    fftw_complex line[N];
    fftw_execute_dft(same, b + j, b + j);
    fftw_execute_dft(local, b + j, line);
    first[j] = line[5][1];
  }
  printf("through a local array %a %a\n", first[3], first[M - 2]);
#pragma hpdl independent
  for (int k = 0; k < 2 * SIZE; k++) ((float *)y)[k] = k % 89;
#pragma hpdl independent
  for (int j = 0; j < 2 * M - 1; j++) fftwf_execute_dft(single, f + j, f + j);
  show("float", y);
}
