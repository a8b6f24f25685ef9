// EXPECT: serial
// RUN: %compare --ranks 3 %s
#include "Inputs/grids.h"
#include <errno.h>
#include <math.h>

enum { N = 50 };
static unsigned u[N][N], top[N], where[N];
static char marks[N][N];

int main(void) {
  fill(u[0], N * N, 1);
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) {
      u[i][j] = (u[i - 1][j] + u[i][j - 1] + j) % 13;
      if (u[i][j] > top[j]) top[j] = u[i][j], where[j] = i;
    }
  show("where", where, sizeof where);

  unsigned best = 0;
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) {
      u[i][j] = (u[i - 1][j] + u[i][j - 1] + j) % 9973;
      if (u[i][j] > best) best = u[i][j], marks[i][j] = 1;
    }
  show("records", marks, sizeof marks);

  int count = 0;
  best = 0;
#pragma hpdl ordered
  for (int i = 0; i < N; i++)
    if (u[i][7] > best) best = u[i][7], where[count++] = i;
  printf("%d\n", count);

  errno = 0;
#pragma hpdl ordered
  for (int i = 0; i < N; i++) {
    top[i] = sqrt(i == 3 ? -1.0 : i) > 2;
    where[i] = errno;
  }
  show("after an error", where, sizeof where);

  errno = 0;
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) {
      errno = 0;
      u[i][j] += u[i - 1][j] + (sqrt(j == N - 1 && i < N - 1 ? -1.0 : 1) > 0);
      marks[i][j] = errno != 0;
    }
  printf("%d\n", errno);
}
