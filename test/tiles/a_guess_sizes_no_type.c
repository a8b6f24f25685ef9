// RUN: env HPDL_TILES=4x3 %compare --ranks 1 %s
#include <stdio.h>

enum { N = 61 };
static double u[N][N], v[N][N];

static int step(double k) {
  int hot = 1;
#pragma hpdl independent
  for (int i = 1; i < N - 1; i++)
    for (int j = 0; j < N; j++) v[i][j] = k * (u[i - 1][j] + u[i + 1][j]) + j;
#pragma hpdl independent
  for (int i = 1; i < N - 1; i++)
    for (int j = 0; j < N; j++) hot += (u[i][j] = v[i][j]) > 40;
  return hot;
}

int main(void) {
  double k = 0.4;
  for (int t = 0; t < 23; t++) {
    const int hot = step(k);
    typedef char Row[hot + 9];
    k = 0.5 - 1.0 / sizeof(Row);
  }
  for (int t = 0; t < 23; t++) {
    const int hot = step(k);
    k = 0.5 - 1.0 / (9 + ((char *)((char (*)[hot])v + 1) - (char *)v));
  }
  printf("%a %a\n", k, u[30][9]);
}
