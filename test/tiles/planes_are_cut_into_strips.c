// Stencils on cubes, whose planes go through the steps strip by strip.
// FLAGS: -O2 -lm
// RUN: env HPDL_TILES=4x1x3 %compare %s --ranks 1,2,3
// RUN: %hpdlc -O2 %s -o %t -lm && %t > %t.out
// RUN: env HPDL_TILES=3x1x1 %t | diff - %t.out
// RUN: env HPDL_CACHE=1 HPDL_TILES_EXPLAIN=1 %t large 2>&1 > %t.large | FileCheck %s
// RUN: env HPDL_TILES=off %t large | diff - %t.large
// RUN: env HPDL_TILES=4x1x0 not %t 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: %hpdlc --hpdl-explain -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WHOLE
// BAD: HPDL_TILES must be
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int planes = 53, rows = 17, columns = 5;
#define AT(a, i, j, k) a[((i) * rows + (j)) * columns + (k)]

// With bounds that vary, GCC would not vectorise the second loop at -O2.
int left[40][40], right[40][40], product[40][40];
void multiply(void) {
  // WHOLE: :[[@LINE+1]]:{{.*}}by 'product[i][j]'{{$}}
#pragma hpdl independent
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 40; j++)
      for (int k = 0; k < 40; k++) product[i][j] += left[i][k] * right[k][j];
}

static double *filled(int seed) {
  double *a = malloc(sizeof *a * planes * rows * columns);
#pragma hpdl independent
  for (int i = 0; i < planes; i++)
    for (int j = 0; j < rows * columns; j++) a[i * rows * columns + j] = (i * 37 + j * seed) % 23 / 7.0;
  return a;
}

static void show(const double *a) {
  double sum = 0;
  for (int k = 0; k < planes * rows * columns; k++) sum += a[k] * (k % 17 + 1);
  printf("%a\n", sum);
}

static void shift(double *to, const double *from) {
#pragma hpdl independent
  for (int i = 0; i < planes; i++)
    for (int j = 1; j < rows; j++)
      for (int k = 0; k < columns; k++) AT(to, i, j, k) = 0.9 * AT(from, i, j - 1, k) + k;
}

int main(int argc, char **argv) {
  if (argc > 1) planes = 100, rows = 70, columns = 300;
  double *u = filled(11), *v = filled(5), *w = filled(3);

  // CHECK: strips.c:[[@LINE+1]]: hpdl: {{[0-9]+}} steps at a time, in tiles of 1 iterations by {{[0-9]+}} of the next loop
  for (int step = 0; step < 13; step++) {
#pragma hpdl independent
    for (int i = 1; i < planes - 1; i++)
      for (int j = 2; j < rows - 3; j++)
        for (int k = 1; k < columns - 1; k++)
          AT(v, i, j, k) = 0.3 * AT(u, i - 1, j + 3, k) + 0.5 * AT(u, i + 1, j - 2, k + 1) + 0.2 * AT(u, i, j, k - 1);
    double *old = u;
    u = v, v = old;
  }
  show(u);

  double(*a)[rows][columns] = (void *)u, (*b)[rows][columns] = (void *)v;
  // CHECK: strips.c:[[@LINE+1]]: hpdl: {{.*}} of the next loop
  for (int step = 0; step < 7; step++) {
#pragma hpdl independent
    for (int i = 1; i < planes - 1; i++)
      for (int j = 1; j < rows - 1; j++)
        for (int k = 0; k < columns; k++) b[i][j][k] = 0.4 * (a[i - 1][j][k] + a[i + 1][j + 1][k]);
#pragma hpdl independent
    for (int i = 1; i < planes - 1; i++)
      for (int j = 1; j < rows - 1; j++)
        for (int k = 0; k < columns; k++) a[i][j][k] = b[i][j - 1][k] + 1;
  }
  show(u);

  // Two fields that are updated in place, and a copy of whole planes.
  // CHECK: strips.c:[[@LINE+1]]: hpdl: {{.*}} of the next loop
  for (int step = 0; step < 9; step++) {
#pragma hpdl independent
    for (int i = 1; i < planes; i++)
      for (int j = 1; j < rows; j++)
        for (int k = 0; k < columns; k++) AT(u, i, j, k) += 0.1 * (AT(v, i - 1, j, k) - AT(v, i, j - 1, k));
#pragma hpdl independent
    for (int i = 0; i < planes - 1; i++)
      for (int j = 0; j < rows - 1; j++)
        for (int k = 0; k < columns; k++) AT(v, i, j, k) -= 0.1 * (AT(u, i + 1, j, k) - AT(w, i, j + 1, k));
#pragma hpdl independent
    for (int i = 0; i < planes; i++)
      for (int j = 0; j < rows; j++)
        for (int k = 0; k < columns; k++) AT(w, i, j, k) = AT(u, i, j, k);
  }
  show(v);

  // The first row of a plane reads the last of the plane before, or of its own.
  for (int step = 0; step < 9; step++) {
#pragma hpdl independent
    for (int i = 1; i < planes - 1; i++)
      for (int j = 0; j < rows; j++)
        for (int k = 0; k < columns; k++) AT(v, i, j, k) = 0.5 * (AT(u, i, j - 1, k) + AT(u, i, j + 1, k));
#pragma hpdl independent collapse(2)
    for (int i = 0; i < planes; i++)
      for (int j = 0; j < rows; j++)
        for (int k = 0; k < columns; k++) AT(u, i, j, k) = 0.9 * AT(v, i, (j + rows - 1) % rows, k);
  }
  show(u);

  // Through two names for one array, each row depends on the one before it.
  for (int step = 0; step < 9; step++) {
    shift(w, w);
    shift(u, w);
  }
  show(u);

  // The last iteration to set errno is in the first strip.
  errno = 0;
  for (int step = 0; step < 4; step++) {
#pragma hpdl independent
    for (int i = 0; i < planes; i++)
      for (int j = 0; j < rows; j++)
        for (int k = 0; k < columns; k++) AT(v, i, j, k) = log(i == 20 && j == 1 ? 0 : i == 19 && j == 15 ? -1 : 2);
  }
  printf("%d\n", errno);
}
