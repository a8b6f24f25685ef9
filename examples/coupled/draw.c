// A program that draws each hundredth step of ../heat.c, while that goes on. It has no main.
//
//   hpdlc -O2 -DDRAW ../heat.c -lm -o heat
//   hpdlc -O2 --hpdl-serve draw.c -lm -o draw
//   mpirun -np 3 ./heat [POINTS STEPS] : -np 1 ./draw
#include "draw.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void draw(int step, int n, double u[n][n]) {
  // All pictures have the scale of the first.
  static double white;
  double hottest = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) hottest = fmax(hottest, u[i][j]);
  if (white == 0) white = hottest;

  unsigned char(*pixels)[n] = malloc(n * sizeof *pixels);
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      pixels[i][j] = white > 0 ? (unsigned char)lround(255 * sqrt(u[i][j] / white)) : 0;

  char name[32];
  snprintf(name, sizeof name, "plate-%06d.pgm", step);
  FILE *file = fopen(name, "wb");
  if (!file || fprintf(file, "P5 %d %d 255\n", n, n) < 0 || fwrite(pixels, n, n, file) < (size_t)n ||
      fclose(file)) {
    perror(name);
    exit(1);
  }
  printf("%s: the hottest point has %.6g\n", name, hottest);
  free(pixels);
}
