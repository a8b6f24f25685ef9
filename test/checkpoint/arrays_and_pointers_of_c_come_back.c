// Each run but the first resumes from the save after 5 steps, since the mark of the finished run is removed.
// RUN: %in-empty-folder && %cc -O1 %s -lm -o serial && ./serial > expected && %hpdlc -O1 %s -lm -o program
// RUN: export HPDL_CHECKPOINT=saves
// RUN: %mpirun -np 4 ./program | cmp - expected && rm saves/finished
// RUN: %mpirun -np 3 ./program 2> err | cmp - expected && grep "resuming after 5 steps" err
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct {
  double x, y;
  int id;
} P;
static double A[300][300], B[300][300];
static struct {
  int n;
  double *w;
  P *p;
  const char *tag;
} G;
long calls;
static void relax(int n, double (*restrict a)[n], double (*restrict b)[n]) {
#pragma hpdl independent
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4 + 1e-3 * j;
  calls++;
}
int main(void) {
  int n = 500, it, i, perm[1000];
  double(*a)[n] = calloc(n, sizeof *a), (*b)[n] = calloc(n, sizeof *a), err = 1, *ring[3], ghost[12] = {0},
  *gp = ghost + 1;
  double complex z = 1;
  double vla[n];
  char *end;
  G.w = calloc(1000, 8);
  G.p = calloc(1000, sizeof(P));
  G.tag = "x";
  for (i = 0; i < 3; i++) ring[i] = calloc(2000, 8);
  for (i = 0; i < 1000; i++) perm[i] = i;
  memset(vla, 0, sizeof vla);
#pragma hpdl decompose A(block, block), B(block, block)
  for (it = 0; it < 8 && err > 0; ++it) {
#pragma hpdl checkpoint every(5)
    for (int s = 0; s < 21; s++) {
#pragma hpdl independent
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4 + 1e-3 * i;
      double(*t)[n] = a;
      a = b;
      b = t;
    }
    relax(300, A, B);
    relax(300, B, A);
    double *r0 = ring[0];
    ring[0] = ring[1];
    ring[1] = ring[2];
    ring[2] = r0;
    err = 0;
#pragma hpdl independent schedule(dynamic, 50)
    for (int k = 0; k < 1000; k++) {
      G.p[k].x += G.w[perm[k]] + k;
      ring[0][k] = ring[1][k] + ring[2][k + 1] + it;
      err = fmax(err, G.p[k].x);
    }
#pragma hpdl independent
    for (int k = 0; k < 1000; k++) {
      G.w[k] = sin(G.p[k].x);
      perm[k] = (perm[k] * 7 + 1) % 1000;
    }
    z *= cexp(I * strtod("0.1", &end));
    gp[it - 1] += it;
    vla[it] = err;
    switch (it % 3) {
    case 0: G.n++; break;
    default:
      if (it == 4) continue;
      G.n += 2;
    }
  }
  printf("%a %a %a %a %a %a %ld %d %a %a %a %d\n", a[200][3], b[7][400], A[150][150], ring[0][5],
         ring[2][900], creal(z), calls, G.n, ghost[3], vla[2], G.w[77], perm[9]);
}
