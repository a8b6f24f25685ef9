// EXPECT: serial
// RUN: %hpdlc -c -o %t.o %s 2>&1 | grep warning: | FileCheck %s
// RUN: %compare --ranks 3 %s
#include "Inputs/grids.h"

enum { N = 40 };
static unsigned u[N][N], a[N * N], out[2 * N * N];
static int parent[N];

static void distances(void) {
  // CHECK: [[#@LINE+1]]:{{.*}}iteration 'i' uses 'a[i - 1]', which another iteration writes, and a pipeline needs one inner loop
#pragma hpdl ordered
  for (int i = 1; i < N * N; i++) a[i] = a[i - 1] * 3 + 1;
  // CHECK: [[#@LINE+1]]:{{.*}}nothing bounds the distance to the iteration that writes 'u[j][i]'
#pragma hpdl ordered
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) u[i][j] += 3 * u[j][i];
  // CHECK: [[#@LINE+1]]:{{.*}}nothing bounds the distance to the iteration that writes 'u[parent[i]{{]}}[j]'
#pragma hpdl ordered
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) u[i][j] += 3 * u[parent[i]][j];
  // CHECK: [[#@LINE+1]]:{{.*}}nothing bounds the distance to the iteration that writes 'a[j]'
#pragma hpdl ordered
  for (int i = 0; i < N; i++)
    for (int j = 0; j < i; j++) a[i] -= u[i][j] * a[j];
  // CHECK: [[#@LINE+1]]:{{.*}}a pipeline needs one inner loop with fixed bounds
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < i; j++) u[i][j] += u[i - 1][j];
}

static void carried_values(void) {
  unsigned last = 1, pair[2] = {1, 2};
  // CHECK: [[#@LINE+1]]:{{.*}}an iteration may read in 'last' what an earlier one wrote
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++) last = u[i][j] += u[i - 1][j] * last;
  // CHECK: [[#@LINE+1]]:{{.*}}cannot carry 'left' from one to the next
#pragma hpdl ordered
  for (int i = 1; i < N; i++) {
    unsigned left = 0;
    for (int j = 0; j < N; j++) left = u[i][j] += u[i - 1][j] * left;
  }
  // CHECK: [[#@LINE+1]]:{{.*}}cannot carry 'last' from one to the next
#pragma hpdl ordered
  for (int i = 1; i < N; i++) {
    last = i;
    for (int j = 0; j < N; j++) last = u[i][j] += u[i - 1][j] * last;
  }
  // CHECK: [[#@LINE+1]]:{{.*}}cannot carry 'sums' from one to the next
#pragma hpdl ordered
  for (int i = 1; i < N; i++) {
    unsigned *sums = calloc(N, sizeof *sums);
    for (int j = 1; j < N; j++) u[i][j] = sums[j] = sums[j - 1] + u[i - 1][j];
    free(sums);
  }
  // CHECK: [[#@LINE+1]]:{{.*}}an iteration may read in 'pair[1 - k]' what an earlier one wrote
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < 2; k++) pair[k] = u[i - 1][j] + k, u[i][j] += pair[1 - k];
  // CHECK: [[#@LINE+1]]:{{.*}}runs serially
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++) {
      for (int k = 0; k < parent[j] % 2; k++) last = u[i - 1][j];
      u[i][j] += last;
    }
}

static void totals(void) {
  int n = 0;
  // CHECK: [[#@LINE+1]]:{{.*}}the running total 'n' decides more than what is stored, and where
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++)
    if (a[i] % 3 == 0 && n < 100) out[n++] = i;
  // CHECK: [[#@LINE+1]]:{{.*}}the running total 'n' decides more
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++) a[i] += 1000 / ++n;
  n = 1;
  // CHECK: [[#@LINE+1]]:{{.*}}the running total 'n' decides more
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++)
    if (a[i] % 4 != out[n - 1] % 4) out[n++] = a[i];
  // CHECK: [[#@LINE+1]]:{{.*}}the running total 'n' decides more
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++) {
    a[i] = n;
    if (a[i] % 3 != 0 || i % 2 != 0) n++;
  }
  n = 0;
  // CHECK: [[#@LINE+1]]:{{.*}}the counter 'n' may not step past each element that it places
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++) {
    out[n] = i;
    if (a[i] % 2 != 0) n++;
  }
  // CHECK: [[#@LINE+1]]:{{.*}}the counter 'n' may not step past
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++)
    if (i % 3 != 0)
      out[n++] = i;
    else
      n--;
  n = 0;
  // CHECK: [[#@LINE+1]]:{{.*}}the counter 'n' may not step past
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++) out[n++ % 16] = i;
  const int one = 1;
  n = 0;
  // CHECK: [[#@LINE+1]]:{{.*}}the counter 'n' may not step past
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++) out[n + 1] = i, n = one + (n + 1);
  double sum = 0;
  // CHECK: [[#@LINE+1]]:{{.*}}runs serially
#pragma hpdl ordered
  for (int i = 0; i < N * N; i++) a[i] = sum += a[i] % 7 / 3.0;
  printf("%d\n", n);
}

static void forms(int *limit) {
  // CHECK: [[#@LINE+1]]:{{.*}}it may print, use files, exit or throw, which a pipeline or a scan would do out of order
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++)
      if ((u[i][j] += u[i - 1][j]) % 97 == 0) printf("%d %d\n", i, j);
  // CHECK: [[#@LINE+1]]:{{.*}}'break' leaves it
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++)
      if ((u[i][j] += u[i - 1][j]) % 13 == 0) break;
  // CHECK: [[#@LINE+1]]:{{.*}}it is not a counted loop
#pragma hpdl ordered
  for (int i = 1; i < N; i *= 2) a[i] = i;
  // CHECK: [[#@LINE+1]]:{{.*}}its variable, bound or step may change as it runs
#pragma hpdl ordered
  for (int i = 0; i < *limit; i++) parent[i] = 7;
}

int main(void) {
  fill(u[0], N * N, 1), fill(a, N * N, 2);
  for (int i = 0; i < N; i++) parent[i] = i * 7 % 31;
  distances();
  carried_values();
  totals();
  forms(parent + 3);
  show("u", u, sizeof u), show("a", a, sizeof a), show("out", out, sizeof out), show("parent", parent, 4 * N);
}
