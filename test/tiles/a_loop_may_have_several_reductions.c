// FLAGS: -march=native
// RUN: env HPDL_TILES=4x3 %compare --ranks 1,3 %s
// RUN: env HPDL_TILES=4x3 %compare --ranks 1 %S/Inputs/flags_in_lanes.c
#include <math.h>
#include <stdio.h>

// These are also words of the pragma that puts a loop into lanes.
#define private static
#define max greatest

enum { N = 61 };
private double u[N][N], v[N][N];

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) u[i][j] = (i * 131 + j * j) % 97;
  double all = 0, here;
  int negative = 0;
  for (int t = 0; t < 23; t++) {
    long count = 0;
    double sum = 0, max = 0;
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) v[i][j] = floor(0.5 * (u[i - 1][j] + u[i + 1][j]));
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) {
        here = u[i][j] = v[i][j];
        count += here > 20;
        sum += here;
        if (here > max) max = here;
      }
    all += count + sum + max;
  }
  for (int t = 0; t < 9; t++) {
    double zero = -0.0;
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) zero += v[i][j] = -0.0 * u[i][j];
    negative += 1 / zero < 0;
  }
  printf("%.0f %d\n", all, negative);
}
