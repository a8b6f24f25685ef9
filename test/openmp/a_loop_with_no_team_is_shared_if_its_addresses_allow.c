// RUN: %compare %s --ranks 2,3
// OPENMP: yes
// MAX-BYTES: 1e5
#include <stdio.h>
#include <stdlib.h>

static void add(double *to, const double *from, int n) {
#pragma omp for
  for (int i = 0; i < n; i++) to[i] = from[i] + i % 3;
}

static double total(const double *a, int n) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}

int main(int argc, char **argv) {
  const int n = 100003;
  double *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b), *c = calloc(500, sizeof *c);
  for (int t = 0; t < 5; t++) {
    add(a, b, n);
#pragma omp parallel for if (argc > 5)
    for (int i = 0; i < n; i++) b[i] = a[i] / 2;
    printf("%.17g\n", total(b, n));
  }
  // Here each iteration reads what the one before has written.
  add(c + 1, c, 499);
  printf("%g\n", total(c, 500));
}
