/* planted MODE STEPS: a program with one reason to be slow. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 600 };
double unseen_sum(const double *values, int count);

int main(int argc, char **argv) {
  int uneven = strcmp(argv[1], "imbalance") == 0, gather = strcmp(argv[1], "gather") == 0;
  int steps = argc > 2 ? atoi(argv[2]) : 1;
  double(*u)[N] = calloc(N, sizeof *u), (*v)[N] = calloc(N, sizeof *v), total = 0;
  for (int step = 0; step < steps && strcmp(argv[1], "scatter") != 0; step++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        double x = i + j + step;
        for (int k = 0; uneven && i < N / 4 && k < 100; k++) x = x / 3 + 1;
        u[i][j] = x;
      }
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < N; j++) v[i][j] = u[i - 1][j] + u[i + 1][j];
    if (gather) {
      total += unseen_sum(*u, N * N);
    }
  }
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    total += v[i][i];
    if (i % 100 == 0) printf("row %d\n", i);
  }
#pragma hpdl single
  fprintf(stderr, "done\n");
  int *order = malloc(N * sizeof *order);
  for (int i = 0; i < N; i++) order[i] = i * 7 % N;
  for (int step = 0; step < steps && strcmp(argv[1], "scatter") == 0; step++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++) v[order[i]][0] = i + step;
  }
  printf("%.6g\n", total);
  return 0;
}
