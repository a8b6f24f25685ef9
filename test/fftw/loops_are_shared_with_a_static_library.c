// RUN: %compare --ranks 3 %s
// FLAGS: -Wl,-Bstatic -lfftw3 -lfftw3f -Wl,-Bdynamic
// Rows stay where they are until the last line reads two numbers.
// MAX-BYTES: 2e4
#include <fftw3.h>
#include <stdio.h>

int main(void) {
  enum { ROWS = 67, N = 120, BINS = N / 2 + 1 };
  double(*signal)[N] = fftw_malloc(ROWS * sizeof *signal);
  fftw_complex(*spectrum)[BINS] = fftw_malloc(ROWS * sizeof *spectrum);
  float(*cosines)[N] = fftwf_malloc(ROWS * sizeof *cosines);
  fftw_plan forward = fftw_plan_dft_r2c_1d(N, signal[0], spectrum[0], FFTW_ESTIMATE);
  fftw_plan back = fftw_plan_dft_c2r_1d(N, spectrum[0], signal[0], FFTW_ESTIMATE);
  fftwf_plan dct = fftwf_plan_r2r_1d(N, cosines[0], cosines[0], FFTW_REDFT10, FFTW_ESTIMATE);
#pragma hpdl independent
  for (int i = 0; i < ROWS; i++) {
    for (int j = 0; j < N; j++) signal[i][j] = (i * 7 + j * j) % 23;
    fftw_execute_dft_r2c(forward, signal[i], spectrum[i]);
  }
#pragma hpdl independent
  for (int i = 0; i < ROWS; i++) {
    spectrum[i][3][0] = 0;
    fftw_execute_dft_c2r(back, spectrum[i], signal[i]);
    for (int j = 0; j < N; j++) cosines[i][j] = signal[i][j];
    fftwf_execute_r2r(dct, cosines[i], cosines[i]);
  }
  printf("%a %a\n", signal[ROWS - 1][N - 1], cosines[ROWS / 2][5]);
}
