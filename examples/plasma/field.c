// Solves Poisson's equation for the potential by a 2D transform, and takes its gradient.
#include "plasma.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>

double solve_field(Grid *grid) {
  static double potential[NY][NX];
  static double complex waves[NY][NX / 2 + 1];
  static fftw_plan forward, backward;
  if (!forward) {
    forward = fftw_plan_dft_r2c_2d(NY, NX, potential[0], waves[0], FFTW_ESTIMATE | FFTW_UNALIGNED);
    backward = fftw_plan_dft_c2r_2d(NY, NX, waves[0], potential[0], FFTW_ESTIMATE);
  }

  const double h = grid->spacing;
  fftw_execute_dft_r2c(forward, grid->charge[0], waves[0]);
  const double amplitude = 2 * cabs(waves[0][1]) / (NX * NY) / (2 * M_PI / (NX * h));
  for (int i = 0; i < NY; i++)
    for (int j = 0; j <= NX / 2; j++) {
      const double kx = 2 / h * sin(M_PI * j / NX), ky = 2 / h * sin(M_PI * i / NY);
      waves[i][j] = i == 0 && j == 0 ? 0 : waves[i][j] / (kx * kx + ky * ky) / (NX * NY);
    }
  fftw_execute(backward);

  for (int i = 0; i < NY; i++)
    for (int j = 0; j < NX; j++) {
      grid->ex[i][j] = (potential[i][(j + NX - 1) % NX] - potential[i][(j + 1) % NX]) / (2 * h);
      grid->ey[i][j] = (potential[(i + NY - 1) % NY][j] - potential[(i + 1) % NY][j]) / (2 * h);
    }
  return amplitude;
}
