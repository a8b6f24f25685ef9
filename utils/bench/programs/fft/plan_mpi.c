#include "../slab.h"

#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  fftw_mpi_init();
  ptrdiff_t rows, first;
  double complex(*a)[n] =
      (void *)fftw_alloc_complex(fftw_mpi_local_size_2d(n, n, MPI_COMM_WORLD, &rows, &first));
  fftw_plan plan = fftw_mpi_plan_dft_2d(n, n, a[0], a[0], MPI_COMM_WORLD, FFTW_FORWARD, FFTW_MEASURE);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) a[i][j] = pattern(first + i, j) + I * pattern(j, first + i);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) fftw_execute(plan);

  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++)
      sum += pattern(j, first + i) * (fabs(creal(a[i][j])) + 2 * fabs(cimag(a[i][j])));
  finish(s, start, sum);
}
