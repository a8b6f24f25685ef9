// RUN: %compare %s --ranks 2,3,7
// EXPECT: same-or-error
#include <stdio.h>
#include <stdlib.h>

enum { N = 600 };
static long a[N], b[N], ring[8], onehot[40];

static void show(const char *what, const long *v, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += (i + 1) * v[i];
  printf("%s %ld\n", what, sum);
}
static void axpy(int n, const long *x, long *y, int stride) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) y[i * stride] += x[i];
}
static long through(int *p, int *q) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] += i;
  long value;
  value = (*q = 1, *p = N - 1, a[*q]);
  return value;
}

int main(void) {
  long **target = malloc(N * sizeof *target);
  int k;
  for (int i = 0; i < N; i++) target[i] = &b[i % 5 * 100];
#pragma hpdl decompose a(block), b(block)
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] = i * i % 251;
#pragma hpdl independent
  for (int i = 0; i < N; i++) *target[i] += a[i];
  show("table of targets", b, N);
  axpy(N, a, b, 0);
  axpy(N, a, b, 1);
  show("strides", b, N);
  printf("%ld\n", through(&k, &k));

#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    ring[i % 8] = a[i] % 2 * 256 + i / 400;
    b[i] = ring[i % 8];
  }
  show("ring", ring, 8);
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    static long seen[2];
    for (int j = 0; j < 40; j++) onehot[j] = 0;
    onehot[i % 37] = 1;
    seen[0] = onehot[3];
    b[i] += seen[0];
  }
  show("one hot", onehot, 40);
  show("b", b, N);
  return 0;
}
