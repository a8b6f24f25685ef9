// Every row holds the same signal, so equal plans give equal bits. Which plan wins differs from run to run.
// RUN: %hpdlc -O2 %s -lfftw3 -o %t
// RUN: %mpirun -np 4 %t | FileCheck %s
// CHECK-COUNT-4: 0 rows differ, sum 1
#include <fftw3.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  enum { ROWS = 8 };
  const int sizes[] = {96, 360, 210, 360};
  fftw_set_timelimit(0.1);
  for (int k = 0; k < 4; k++) {
    const int n = sizes[k];
    fftw_complex(*a)[n] = fftw_malloc(ROWS * sizeof *a);
    fftw_plan plan = fftw_plan_dft_1d(n, a[0], a[0], FFTW_FORWARD, k == 3 ? FFTW_ESTIMATE : FFTW_MEASURE);
#pragma hpdl independent
    for (int i = 0; i < ROWS; i++) {
      for (int j = 0; j < n; j++) {
        a[i][j][0] = 1.0 / n;
        a[i][j][1] = 1.0 / (j + 3);
      }
      fftw_execute_dft(plan, a[i], a[i]);
    }
    int differing = 0;
    for (int i = 1; i < ROWS; i++) differing += memcmp(a[0], a[i], sizeof a[0]) != 0;
    printf("%d rows differ, sum %g\n", differing, a[ROWS - 1][0][0]);
    fftw_destroy_plan(plan);
    fftw_free(a);
  }
}
