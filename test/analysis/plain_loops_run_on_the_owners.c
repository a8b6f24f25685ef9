// RUN: %compare %s --ranks 2,3,7
// FLAGS: -fwrapv
// Gathering what the first three plain loops touch would move 3e7 bytes.
// MAX-BYTES: 2.5e6
#include <stdio.h>
#include <stdlib.h>

enum { NY = 203, NX = 150 };

static void shift(int n, long *to, const long *from) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) to[i] += i;
  for (int i = 0; i < n; i++) to[i] = 3 * from[i] + 1;
}

int main(void) {
  long (*u)[NX] = calloc(NY, sizeof *u), (*v)[NX] = calloc(NY, sizeof *v), sum = 0;
  long *line = calloc(1000, sizeof *line), *rows[4];
  int i, j;
#pragma hpdl decompose u(block, *), v(block, *), line(block)
  for (int step = 0; step < 40; step++) {
#pragma hpdl independent
    for (i = 1; i < NY - 1; i++)
      for (j = 1; j < NX - 1; j++) v[i][j] = (u[i - 1][j] + u[i + 1][j + 1] + u[i][j - 1] + i * j) % 1009;
    for (i = 1; i < NY - 1; i++)
      for (j = 1; j < NX - 1; j++) u[i][j] += v[i][j];
    for (i = 0; i < NY; i++) {
      u[i][0] = u[i][1];
      u[i][NX - 1] = -u[i][NX - 2];
    }
    for (j = 0; j < NX; j++) {
      u[0][j] = u[1][j];
      u[NY - 1][j] = u[NY - 2][j];
    }
  }
  printf("%d %d\n", i, j);

  // These look independent, and only their addresses show that they are not.
  shift(999, line + 1, line);
  shift(999, line, line + 1);
  shift(1000, line, line);
  for (i = 0; i < 500; i++)
    for (j = 0; j < 3; j++) line[2 * i + j - (i == 499)] += i;
#pragma hpdl independent
  for (i = 0; i < 1000; i++) line[i] %= 977;
  for (i = 0; i < 490; i++)
    for (j = 0; j < 3; j++) line[2 * i + j] = 2 * line[2 * i + j] + i;
#pragma hpdl independent
  for (i = 0; i < 1000; i++) line[i] += i;
  rows[0] = rows[3] = line, rows[1] = line + 300, rows[2] = line + 700;
  for (i = 0; i < 4; i++)
    for (j = 0; j < 300; j++) rows[i][j] = 2 * rows[i][j] + i;

#pragma hpdl independent
  for (i = 0; i < NY; i++)
    for (j = 0; j < NX; j++) sum += (i + 3 * j) * u[i][j] + line[(5 * i + j) % 1000];
  printf("%ld\n", sum);
  return 0;
}
