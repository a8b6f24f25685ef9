// FLAGS: -O3 -march=native -ffp-contract=off -Wall -Wextra -Werror -Wno-unknown-pragmas
// RUN: env HPDL_TILES=4x3 %compare --ranks 1,3 %s
// RUN: %hpdlc --hpdl-emit %s | grep -o 'HPDL_IN_LANES([^{]*for\|hpdl_fmax' | FileCheck %s --implicit-check-not=LANES
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 61, M = 45 };
typedef double (*Grid)[M];

static Grid filled(double scale) {
  Grid u = malloc(N * sizeof *u);
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) u[i][j] = scale * ((i * 37 + j * 11) % 64);
  return u;
}

static void show(int step, double result, Grid u) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) sum = sum * 0.999 + (isnan(u[i][j]) ? 7 : u[i][j]);
  printf("%d %a %a\n", step, isnan(result) ? -7 : result, sum);
}

#define AROUND(u) (0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]))

static void greatest(Grid u, Grid v, double start) {
  double change = 1, here;
  int step, i, j;
  for (step = 0; step < 40 && !(change > 0 && change < 0.3); step++) {
    change = start;
#pragma hpdl independent
    for (i = 1; i < N - 1; i++)
      // CHECK: HPDL_IN_LANES(private(here) reduction(max : change))
      for (j = 1; j < M - 1; j++) {
        v[i][j] = AROUND(u);
        here = v[i][j] - u[i][j];
        if (here > change) change = here;
      }
    Grid old = u;
    u = v, v = old;
  }
  show(step, change, u);
}

static void byFmax(Grid u, Grid v) {
  double change = 1, count = 0;
  int step;
  for (step = 0; step < 40 && change > 0.3; step++) {
    change = count = 0;
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      // CHECK: HPDL_IN_LANES(reduction(max : change) reduction(+ : count))
      // CHECK: hpdl_fmax
      for (int j = 1; j < M - 1; j++) {
        v[i][j] = AROUND(u);
        change = fmax(fabs(v[i][j] - u[i][j]), change);
        count += v[i][j] > 30;
      }
    Grid old = u;
    u = v, v = old;
  }
  show(step, change + count, u);
}

// The two pointers may be one, and then each element depends on the one before.
static void alongRows(Grid to, Grid from) {
  double most = 0;
  int step;
  for (step = 0; step < 20 && most < 1e30; step++) {
    most = 0;
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      // CHECK: HPDL_IN_LANES(reduction(max : most))
      for (int j = 1; j < M; j++) {
        to[i][j] = from[i][j - 1] / 2 + j;
        if (to[i][j] > most) most = to[i][j];
      }
  }
  show(step, most, to);
}

static void notInLanes(Grid u) {
  double most = 0;
  int step;
  for (step = 0; step < 20 && most < 1e30; step++) {
    most = 0;
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 1; j < M; j++) {
        u[i][j] = u[i][j - 1] / 2 + j;
        if (u[i][j] > most) most = u[i][j];
      }
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 1; j < M; j++) {
        u[i][j] += __LINE__;
        if (u[i][j] > most) most = u[i][j];
      }
  }
  show(step, most, u);
}

int main(void) {
  greatest(filled(1), filled(1), 0);
  greatest(filled(-0.0), filled(0), -1);
  greatest(filled(1), filled(1), NAN);
  Grid spoilt = filled(1);
  spoilt[30][20] = NAN;
  byFmax(spoilt, filled(1));
  byFmax(filled(1), filled(1));
  Grid one = filled(1);
  alongRows(one, filled(2));
  alongRows(one, one);
  notInLanes(filled(1));
}
