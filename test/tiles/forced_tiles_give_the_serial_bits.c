/* Time loops in several styles, in C89, with tiles forced on small arrays.
   FLAGS: -std=c89 -pedantic -Wall -Wextra -Werror -Wno-unknown-pragmas -O2
   RUN: env HPDL_TILES=5x2 %compare %s --ranks 2,3,4
   RUN: %hpdlc %s -o %t
   RUN: env HPDL_TILES=3x1 HPDL_PROFILE=%t.tiled %mpirun -np 3 %t > %t.out
   RUN: env HPDL_PROFILE=%t.plain %mpirun -np 3 %t | diff - %t.out
   RUN: %python %S/Inputs/profiles.py %s %t.tiled %t.plain
   RUN: env HPDL_TILES=1x1 not %mpirun -np 2 %t 2>&1 | FileCheck %s
   CHECK: HPDL_TILES must be 'off', or STEPSxROWS
*/
#include <stdio.h>
#include <stdlib.h>

#define NY 101
#define NX 13

typedef struct {
  double *now, *next;
  double time;
  int rows;
} Field;

static double planes[2][NY][NX], ez[NY][NX], hx[NY][NX - 1], hy[NY - 1][NX];

static void fill(double *a, int rows, int columns) {
  int i, j;
#pragma hpdl independent
  for (i = 0; i < rows; i++)
    for (j = 0; j < columns; j++) a[i * columns + j] = (i * 37 + j * 11) % 23 / 7.0;
}

static double *filled(void) {
  double *a = malloc(sizeof(double) * NY * NX);
  fill(a, NY, NX);
  return a;
}

static void show(const double *a, int count) {
  double sum = 0;
  while (count-- > 0) sum += a[count] * (count % 17 + 1);
  printf("%.17g\n", sum);
}

static void advance(Field *f) {
  int i, j;
  double *old;
#pragma hpdl independent
  for (i = 2; i < f->rows - 1; i++)
    for (j = 0; j < NX; j++) f->next[i * NX + j] = 0.6 * f->now[(i - 2) * NX + j] + f->time * f->now[(i + 1) * NX + j];
  old = f->now, f->now = f->next, f->next = old;
  f->time += 0.01;
}

static void fields(void) {
  int i, j, t;
  for (t = 0; t < 17; t++) { /* tiled */
#pragma hpdl independent
    for (i = 0; i < NY; i++)
      for (j = 0; j < NX - 1; j++) hx[i][j] -= 0.5 * (ez[i][j + 1] - ez[i][j]);
#pragma hpdl independent
    for (i = 0; i < NY - 1; i++)
      for (j = 0; j < NX; j++) hy[i][j] += 0.5 * (ez[i + 1][j] - ez[i][j]);
#pragma hpdl independent
    for (i = 1; i < NY - 1; i++)
      for (j = 1; j < NX - 1; j++) {
        ez[i][j] += 0.5 * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
        if (i == NY / 2 && j == 4) ez[i][j] += t;
      }
  }
  printf("%d %d\n", i, t);
  show(ez[0], NY * NX);
}

static void colours(double *u) {
  int i, j, t, colour;
  for (t = 0; t < 8; t++) /* tiled */
    for (colour = 0; colour < 2; colour++) {
#pragma hpdl independent
      for (i = 1; i < NY - 1; i++)
        for (j = 1 + (i + colour) % 2; j < NX - 1; j += 2)
          u[i * NX + j] = 0.25 * (u[(i - 1) * NX + j] + u[(i + 1) * NX + j] + u[i * NX + j - 1] + u[i * NX + j + 1]);
    }
  show(u, NY * NX);
}

static void rowTables(double *a, double *b) {
  double *first[NY], *second[NY], **u = first, **v = second, **old;
  int i, j, left = 11;
  for (i = 0; i < NY; i++) u[i] = a + i * NX, v[i] = b + i * NX;
  while (left--) { /* tiled */
#pragma hpdl independent
    for (i = 0; i < NY; i++)
      for (j = 0; j < NX; j++) v[i][j] = 0.3 * u[i > 0 ? i - 1 : 0][j] + 0.7 * u[i < NY - 1 ? i + 1 : i][j];
    old = u, u = v, v = old;
  }
  show(u[0], NY * NX);
}

static void alternate(void) {
  int i, j, current = 0, t = 0;
  do {
#pragma hpdl independent
    for (i = 1; i < NY - 1; i++)
      for (j = 0; j < NX; j++) planes[1 - current][i][j] = 0.5 * (planes[current][i - 1][j] + planes[current][i + 1][j]);
    current = 1 - current;
  } while (++t < 12); /* tiled */
  show(planes[current][0], NY * NX);
}

/* Only the runtime can tell that these must run step by step. */
static void lookalikes(double *u, double *v, float *corner) {
  int i, t;
  double *old;
  for (t = 0; t < 9; t++) {
#pragma hpdl independent
    for (i = 0; i < NY * NX; i++) v[i] = 0.5 * (u[(i + 1) % (NY * NX)] + u[NY * NX - 1 - i]);
    old = u, u = v, v = old;
  }
  for (t = 0; t < 9; t++) {
#pragma hpdl independent
    for (i = 0; i < NY * NX; i++) u[i] = 0.5 * u[i] + v[i];
#pragma hpdl independent
    for (i = 0; i < NY * NX; i++) v[i] += u[700] * *corner;
  }
  show(v, NY * NX);
}

int main(void) {
  Field field;
  float corner = 0.25F;
  field.now = filled(), field.next = filled(), field.time = 0, field.rows = NY;
  while (field.time < 0.225) advance(&field); /* tiled */
  show(field.now, NY * NX);
  fill(ez[0], NY, NX);
  fields();
  colours(filled());
  rowTables(filled(), filled());
  fill(planes[0][0], NY, NX);
  fill(planes[1][0], NY, NX);
  alternate();
  lookalikes(filled(), filled(), &corner);
  return 0;
}
