// A long footprint has one line for adjacent fields, but only for those of one record.
// RUN: %hpdlc --hpdl-emit %s | FileCheck %s
// RUN: %compare %s --ranks 2,3
#include <stdio.h>

#define N 1001
#define FOUR(f, k) f(k) f(k + 1) f(k + 2) f(k + 3)
#define TWENTY(f) FOUR(f, 0) FOUR(f, 4) FOUR(f, 8) FOUR(f, 12) FOUR(f, 16)
static long a[N][24], b[N][24], c[2 * N + 20];

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < 2 * N + 20; i++) c[i] = i * i % 101;

#pragma hpdl independent
  for (int i = 0; i < N; i++) {
#define SET(k) a[i][k] = c[2 * i + k] * (k + 1);
    TWENTY(SET)
    a[i][21] = i;
    if (c[2 * i] > 50) a[i][22] = 1;
  }
  // CHECK-DAG: "write 160 at a, 192*i must
  // CHECK-DAG: "write 8 at a, 192*i + 168 must
  // CHECK-DAG: "write 8 at a, 192*i + 176 #
  // CHECK-DAG: "read 16 at c, 16*i must
  // CHECK-DAG: "read 16 at c, 16*i + 144 must

#pragma hpdl independent
  for (int i = 1; i < N - 1; i++) {
#define MIX(k) b[i][k + 2] = a[i - 1][k + 3] - a[i + 1][k];
    TWENTY(MIX)
  }
  long sum = 0;
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 24; k++) sum += b[i][k] * (i + k);
  printf("%ld\n", sum);
}
