#include "../slab.h"

#include <fftw3-mpi.h>

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2), padded = 2 * (n / 2 + 1);
  const Slab s = start_slab(n);
  fftw_mpi_init();
  ptrdiff_t rows, first;
  fftw_complex *hat =
      fftw_alloc_complex(fftw_mpi_local_size_3d(n, n, n / 2 + 1, MPI_COMM_WORLD, &rows, &first));
  double(*a)[n][padded] = (void *)hat;
  fftw_plan forward = fftw_mpi_plan_dft_r2c_3d(n, n, n, a[0][0], hat, MPI_COMM_WORLD, FFTW_MEASURE),
            back = fftw_mpi_plan_dft_c2r_3d(n, n, n, hat, a[0][0], MPI_COMM_WORLD, FFTW_MEASURE);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < padded; k++) a[i][j][k] = pattern(first + i + j, k);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    fftw_execute(forward);
    fftw_execute(back);
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) a[i][j][k] *= 1.0 / n / n / n;
  }

  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) sum += pattern(k, first + i + j) * a[i][j][k];
  finish(s, start, sum);
}
