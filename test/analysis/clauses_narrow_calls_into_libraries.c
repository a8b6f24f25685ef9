// RUN: %compare %s --ranks 3
// RUN: %hpdlc --hpdl-explain -fsyntax-only -DUNSEEN %s 2>&1 | FileCheck %s
// FLAGS: -lblas
// MAX-BYTES: 2e5
#include <cblas.h>
#include <stdio.h>
#include <string.h>

enum { N = 400, M = 1000 };
static double a[N * M], b[N * M], sums[N];

static int lengthOf(int row) { return (int)(M * (0.5 + row % 5 / 10.0)); }

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) a[i * M + j] = (i + j) % 17, b[i * M + j] = 1;

  // CHECK: [[#@LINE+2]]:{{.*}} remark:
  // CHECK-NOT: all ranks
#pragma hpdl independent reads(a[i * M:M]) writes(b[i * M:M])
  for (int i = 0; i < N; i++) {
    memcpy(b + i * M, a + i * M, lengthOf(i) * sizeof *a);
    cblas_dscal(lengthOf(i + 1), 2, b + i * M, 1);
  }

  // CHECK: [[#@LINE+2]]:{{.*}} remark:
  // CHECK-NOT: everything
#pragma hpdl independent reads(b[i * M:M])
  for (int i = 0; i < N; i++) sums[i] = cblas_dasum(lengthOf(i + 2), b + i * M, 1);
  printf("%g %g %g\n", sums[0], sums[N / 2 + 1], sums[N - 1]);

#ifdef UNSEEN
  // Here the clauses may be about the other call alone.
  double unseen(const double *);
  // CHECK: [[#@LINE+2]]:{{.*}} remark:
  // CHECK-NEXT: 'b' needs everything
#pragma hpdl independent reads(b[i]) writes()
  for (int i = 0; i < N; i++) sums[i] = unseen(b + i) + cblas_dasum(lengthOf(i), b + i * M, 1);
#endif
}
