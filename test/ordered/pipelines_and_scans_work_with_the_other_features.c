// Layouts of every kind, a run that is undone, the checker, eager closing, and loops that the governor pauses.
// RUN: env HPDL_PIPELINE_WIDTH=6 %compare --ranks 4 %s
// RUN: %in-empty-folder && %cc %s -lm -o serial && ./serial 1500 > expected
// RUN: %hpdlc -std=gnu89 -Wall -Wdeclaration-after-statement -Werror %s -lm -o parallel
// RUN: env HPDL_SHARE= HPDL_CLOSE=eager %mpirun -np 3 ./parallel 1500 | diff expected -
// RUN: %hpdlc --hpdl-check %s -lm -o checked && ./serial > expected && %mpirun -np 2 ./checked | diff expected -
// SHARED: no
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 40, M = 36 };
static unsigned u[N][M], list[N * M];
static double x[N][M];

static void sweep(void) {
  int i, j;
#pragma hpdl ordered
  for (i = 1; i < N - 1; i++) {
    const unsigned *below = u[i + 1];
    u[i][0] += i;
    for (j = 1; j < M - 1; j++) u[i][j] += 3 * u[i - 1][j + 1] + u[i][j - 1] + below[j];
  }
}

static int choose(void) {
  const unsigned *p;
  int n = 0;
#pragma hpdl ordered
  for (p = u[0]; p < u[0] + N * M; p++)
    if (*p % 5 == 0) list[n++] = *p;
  return n;
}

static void show(void) {
  const int n = choose();
  printf("%u %u %d %u %u\n", u[N - 2][1], u[N / 2][M - 2], n, list[0], list[n - 1]);
}

static double largest(void) {
  double most = 0;
  int i, j;
#pragma hpdl ordered
  for (i = 1; i < N; i++)
    for (j = 0; j < M; j++) {
      x[i][j] = x[i - 1][j] / 2 + (i == 25 && j == 3 ? sqrt(-1.0 * u[0][0] - 1) : u[i][j] % 64);
      most = most > x[i][j] ? most : x[i][j];
    }
  return most;
}

int main(int argc, char **argv) {
  int round, n = 0;
#pragma hpdl decompose u(block, block), list(cyclic(7))
  sweep(), show();
#pragma hpdl decompose u(*, block), list(block)
  sweep(), show();
#pragma hpdl decompose u(cyclic, *)
  sweep(), show();
  for (round = 0; round < 2; round++) printf("%f\n", fabs(largest()));
  printf("%f %f\n", x[N - 1][0], x[N / 3][M - 1]);
  for (round = 0; round < (argc > 1 ? atoi(argv[1]) : 2); round++) sweep(), n += choose();
  show();
  printf("%d\n", n);
  return 0;
}
