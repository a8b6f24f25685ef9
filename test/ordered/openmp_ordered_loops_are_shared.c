// OPENMP: yes
// RUN: env HPDL_PIPELINE_WIDTH=4 %compare --ranks 2,3 %s
#include "Inputs/grids.h"

enum { N = 30 };
static unsigned u[N][N][N], kept[N * N * N];

int main(void) {
  int i, j, k, n = 0;
  unsigned t, sum = 0;
  fill(u[0][0], N * N * N, 1);
#pragma omp parallel for ordered(2) private(t) reduction(+ : sum) schedule(static, 1)
  for (i = 1; i < N; i++)
    for (j = 1; j < N - 1; j++) {
#pragma omp ordered depend(sink : i - 1, j + 1) depend(sink : i, j - 1)
      t = u[i - 1][j + 1][0] + 3 * u[i][j - 1][0];
      sum += u[i][j][0] = t;
#pragma omp ordered depend(source)
    }
#pragma omp parallel
#pragma omp for ordered(3) collapse(2)
  for (i = 1; i < N; i++)
    for (j = 1; j < N; j++)
      for (k = 1; k < N; k++) {
#pragma omp ordered depend(sink : i - 1, j, k) depend(sink : i, j - 1, k) depend(sink : i, j, k - 1)
        u[i][j][k] += u[i - 1][j][k] + 3 * u[i][j - 1][k] + 5 * u[i][j][k - 1];
#pragma omp ordered depend(source)
      }
#pragma omp parallel for ordered(1)
  for (i = 1; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
    for (j = 0; j < N; j++) u[i][j][1] += 3 * u[i - 1][j][1];
#pragma omp ordered depend(source)
  }
#pragma omp parallel for ordered schedule(dynamic)
  for (i = 0; i < N * N; i++) {
    const unsigned value = u[i / N][i % N][2];
    if (value % 3 == 0) {
#pragma omp ordered
      kept[n++] = value;
    }
  }
#pragma omp parallel for ordered
  for (i = 0; i < N; i++) {
#pragma omp ordered
    printf("%u\n", u[i][i][i]);
  }
  printf("%d %u\n", n, sum);
  show("u", u, sizeof u), show("kept", kept, sizeof kept);
}
