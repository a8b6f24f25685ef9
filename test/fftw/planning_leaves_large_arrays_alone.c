// No rank holds the whole array while it plans, and the program's wisdom is as if one had.
// FLAGS: -lfftw3
// RUN: %compare --ranks 3 %s
// RUN: %hpdlc -O2 -DMEMORY %s -lfftw3 -lm -o %t
// RUN: %mpirun -np 2 %t | FileCheck %s
// CHECK: planning took under a quarter of the array
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static long peak(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

int main(void) {
#ifdef MEMORY
  const int rows = 256, columns = 16384;
  fftw_complex *a = fftw_alloc_complex(rows * columns);
  const long before = peak();
  fftw_plan_dft_2d(rows, columns, a, a, FFTW_FORWARD, FFTW_MEASURE);
  fftw_plan_many_dft(1, &rows, 1, a, NULL, columns, 1, a, NULL, columns, 1, FFTW_FORWARD, FFTW_MEASURE);
  printf("planning took %s a quarter of the array\n", peak() - before < 4L * rows * columns ? "under" : "over");
#else
  // The batch leaves gaps, so that it is large and still quick to time.
  const int n = 16, many = 40, gap = 16384;
  fftw_complex *a = fftw_alloc_complex(many * gap);
#define PLAN(flags) fftw_plan_many_dft(1, &n, many, a, NULL, 1, gap, a, NULL, 1, gap, FFTW_FORWARD, flags)
  printf("at first %d\n", PLAN(FFTW_WISDOM_ONLY) != NULL);
  fftw_plan plan = PLAN(FFTW_MEASURE);
  char *wisdom = fftw_export_wisdom_to_string();
  fftw_forget_wisdom();
  PLAN(FFTW_MEASURE);
  fftw_forget_wisdom();
  printf("forgotten %d\n", PLAN(FFTW_WISDOM_ONLY) != NULL);
  fftw_import_wisdom_from_string(wisdom);
  printf("imported %d\n", PLAN(FFTW_WISDOM_ONLY) != NULL);
  fftw_forget_wisdom();
  PLAN(FFTW_MEASURE);
  printf("timed %d\n", PLAN(FFTW_WISDOM_ONLY) != NULL);
  for (int k = 0; k < many * gap; k++) a[k][0] = k % 7, a[k][1] = k % 3;
  fftw_execute(plan);
  printf("on an array that is not spread %.6f\n", a[3 * gap + 1][0]);
#pragma hpdl independent
  for (int k = 0; k < many * gap; k++) a[k][0] = k % 7, a[k][1] = k % 3;
  fftw_execute(plan);
  printf("and on one that is %.6f\n", a[33 * gap + 1][0]);
#endif
}
