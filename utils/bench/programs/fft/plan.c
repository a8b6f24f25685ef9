// Repeated 2D FFTs in place, by one plan.
#include "square.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double complex(*a)[n] = fftw_malloc(n * sizeof *a);
  fftw_plan plan = fftw_plan_dft_2d(n, n, a[0], a[0], FFTW_FORWARD, FFTW_MEASURE);
  fill(n, a);

  const double start = now();
  for (int step = 0; step < steps; step++) fftw_execute(plan);
  finish(start, n, a);
  fftw_destroy_plan(plan);
}
