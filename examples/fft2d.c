// The diffraction pattern of a hexagonal mirror made of seven segments: a 2D FFT, first of the rows and then
// of the columns, drawn to spectrum.png.
//
//   hpdlc -O2 fft2d.c -lfftw3 -lpng -lm -o fft2d
//   mpirun -np 2 ./fft2d [ROWS COLUMNS]
#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

static int in_hexagon(double x, double y, double radius) {
  return fabs(y) < radius && sqrt(3) * fabs(x) + fabs(y) < 2 * radius;
}

// 1 on the mirror and 0 around it. x and y go from -0.5 to 0.5.
static double mirror(double x, double y) {
  const double radius = 0.012, spacing = 0.026;
  if (in_hexagon(x, y, radius)) return 1;
  for (int k = 0; k < 6; k++)
    if (in_hexagon(x - spacing * sin(k * M_PI / 3), y - spacing * cos(k * M_PI / 3), radius)) return 1;
  return 0;
}

// Draws four decades of amplitude, with frequency zero in the middle.
static void write_picture(const char *name, int ny, int nx, double complex a[ny][nx]) {
  unsigned char *pixels = malloc((size_t)ny * nx);
  for (int i = 0; i < ny; i++)
    for (int j = 0; j < nx; j++) {
      double level = 1 + log10(cabs(a[(i + ny / 2) % ny][(j + nx / 2) % nx]) / cabs(a[0][0])) / 4;
      pixels[(size_t)i * nx + j] = (unsigned char)(255 * fmax(level, 0));
    }
  png_image image = {.version = PNG_IMAGE_VERSION, .width = nx, .height = ny, .format = PNG_FORMAT_GRAY};
  if (!png_image_write_to_file(&image, name, 0, pixels, 0, NULL)) {
    fprintf(stderr, "cannot write %s: %s\n", name, image.message);
    exit(1);
  }
  free(pixels);
}

int main(int argc, char **argv) {
  int ny = argc > 1 ? atoi(argv[1]) : 1000, nx = argc > 2 ? atoi(argv[2]) : 2000;
  if (ny < 64 || nx < 64) {
    fprintf(stderr, "usage: fft2d [ROWS COLUMNS], each at least 64\n");
    return 2;
  }
  double complex(*a)[nx] = malloc(ny * sizeof *a);
  unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;
  fftw_plan row = fftw_plan_dft_1d(nx, a[0], a[0], FFTW_FORWARD, flags);
  fftw_plan column = fftw_plan_many_dft(1, &ny, 1, a[0], NULL, nx, 1, a[0], NULL, nx, 1, FFTW_FORWARD, flags);

#pragma hpdl decompose a(block, *)
#pragma hpdl independent
  for (int i = 0; i < ny; i++) {
    for (int j = 0; j < nx; j++) a[i][j] = mirror((j - nx / 2.0) / nx, (i - ny / 2.0) / ny);
    fftw_execute_dft(row, a[i], a[i]);
  }

#pragma hpdl decompose a(*, block)
#pragma hpdl independent
  for (int j = 0; j < nx; j++) fftw_execute_dft(column, &a[0][j], &a[0][j]);

#pragma hpdl decompose a(*, *)
#pragma hpdl single
  {
    write_picture("spectrum.png", ny, nx, a);
    // By Parseval's theorem, the two numbers are equal.
    double power = 0;
    for (int i = 0; i < ny; i++)
      for (int j = 0; j < nx; j++) power += creal(a[i][j] * conj(a[i][j]));
    printf("points on the mirror:       %.3f\n", creal(a[0][0]));
    printf("mean power of the spectrum: %.3f\n", power / ny / nx);
  }

  fftw_destroy_plan(row);
  fftw_destroy_plan(column);
  free(a);
  return 0;
}
