// Edges, walls, tests for convergence and lines of progress, with tiles forced on small arrays.
// FLAGS: -Wall -Wextra -Werror -Wno-unknown-pragmas -O2
// RUN: env HPDL_TILES=6x2 %compare %s --ranks 1,2,3,5
// RUN: %hpdlc -O2 %s -o %t -lm
// RUN: env HPDL_TILES=off HPDL_PROFILE=%t.plain %mpirun -np 2 %t > %t.out
// RUN: env HPDL_TILES=5x1 HPDL_PROFILE=%t.tiled %mpirun -np 2 %t | diff - %t.out
// RUN: %python %S/Inputs/profiles.py %s %t.tiled %t.plain
// RUN: env HPDL_TILES=5x3 HPDL_PROFILE=%t.alone %t | diff - %t.out
// RUN: %python %S/Inputs/profiles.py %s %t.alone %t.plain
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 131 };
typedef double Row[N];
static Row *u, *v;

#define AVERAGE(a, i, j) (0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]))
#define SWAP(a, b) do { __typeof__(a) old = a; a = b, b = old; } while (0)
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static void start(void) {
  u = malloc(N * sizeof *u), v = malloc(N * sizeof *v);
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) u[i][j] = v[i][j] = (i * 37 + j * 11) % 23 / 7.0;
}

static void show(double value) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) sum += (u[i][j] + 3 * v[i][j]) * ((i + j) % 17 + 1);
  printf("%a %a\n", value, sum);
}

static void sweep(void) {
#pragma hpdl independent
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++) v[i][j] = AVERAGE(u, i, j);
  SWAP(u, v);
}

static double change(void) {
  double most = 0;
#pragma hpdl independent
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++) most = MAX(most, fabs(u[i][j] - v[i][j]));
  return most;
}

static void periodic(void) {
  for (int t = 0; t < 13; t++) { // tiled
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) v[i][j] = 0.5 * u[(i + N - 2) % N][j] + 0.4 * u[i == N - 1 ? 0 : i + 1][(j + 1) % N];
    SWAP(u, v);
  }
  show(0);
}

static void walls(void) {
  for (int t = 0; t < 13; t++) { // tiled
    sweep();
    for (int i = 1; i < N - 1; i++) u[i][0] = u[i][1], u[i][N - 1] = t;
    for (int j = 0; j < N; j++) u[0][j] = u[N - 2][j], u[N - 1][j] = u[1][j] + t;
  }
  show(0);
  for (int t = 0; t < 13; t++) { // tiled
    sweep();
    for (int i = 0; i < N; i++) v[i][0] = t, v[i][N - 1] = 2 * t, v[0][i] = i + t, v[N - 1][i] = -t;
  }
  show(0);
}

static void converge(double tolerance) {
  double error = 1, best = 1e9;
  int t = 0, bestStep = -1;
  while (error > tolerance) { // tiled
    sweep();
    error = change();
    if (error < best) best = error, bestStep = t;
    t++;
  }
  show(t + bestStep * 1000 + best);
}

static void leave(double tolerance) {
  int t;
  for (t = 0; t < 200; t++) { // tiled
    long moved = 0;
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) {
        v[i][j] = AVERAGE(u, i, j);
        moved += fabs(v[i][j] - u[i][j]) > tolerance;
      }
    if (t % 7 == 3) printf("%d %ld %a\n", t, moved, v[N / 2][5]);
    if (moved == 0) break;
    SWAP(u, v);
  }
  show(t);
}

// The maximum is kept from step to step, a NaN turns up, and a guess would make a square root fail.
static void awkward(void) {
  double peak = 0, margin = 0;
  for (int t = 0; t < 9; t++) {
    sweep();
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      if (u[i][3] / 9 > peak) peak = u[i][3] / 9;
  }
  show(peak);
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
  for (int t = 0; t < 9; t++) { // tiled
    sweep();
    margin = sqrt(0.9 - change());
  }
  printf("%d %d\n", errno, fetestexcept(FE_INVALID));
  u[40][40] = NAN;
  for (int t = 0; t < 9; t++) sweep(), margin += change();
  printf("%a\n", margin);
}

static void rows(void) {
  double **a = malloc(N * sizeof *a), **b = malloc(N * sizeof *b);
  for (int i = 0; i < N; i++) a[i] = malloc(sizeof(Row) + i % 3 * 64), b[i] = malloc(sizeof(Row));
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = b[i][j] = u[i][j];
  for (int t = 0; t < 13; t++) { // tiled
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) b[i][j] = AVERAGE(a, i, j);
    for (int j = 1; j < N - 1; j++) b[0][j] = b[1][j] + t;
    SWAP(a, b);
  }
  // Now the two tables have a row in common.
  a[70] = b[20];
  for (int t = 0; t < 5; t++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) a[i][j] += t;
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) b[i][j] *= 0.5;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) u[i][j] = a[i][j], v[i][j] = b[i][j];
  show(0);
}

int main(void) {
  start(), periodic();
  start(), walls();
  for (int k = 1; k < 6; k++) start(), converge(0.05 / k);
  start(), leave(0.004);
  start(), rows();
  start(), awkward();
}
