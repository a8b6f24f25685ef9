// RUN: %hpdlc --hpdl-explain -fsyntax-only %s 2>&1 | FileCheck %s
// RUN: %hpdlc -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=QUIET --allow-empty
// QUIET-NOT: remark
#include <stdio.h>
double unseen(int);
double u[400][300], v[400][300], t[300][400], x[400], y[400];
int col[400];

double costs(int n, int nx, const double *in, double *out) {
  double sum = 0, last, best = 0;
  int at = 0;
  // CHECK: [[#@LINE+3]]:{{.*}} remark: the loop over 'i' is split as 'v' is, by 'v[i][j]'
  // CHECK-NEXT: 'u' needs a halo of width 2, and more if it is not split as the loop is
  // CHECK-NEXT: 'x' moves only if it is not split as the loop is
#pragma hpdl independent
  for (int i = 2; i < n; i++)
    for (int j = 1; j < 299; j++) v[i][j] = u[i - 2][j] + u[i + 1][j + 1] + u[i][j - 1] + x[i];

  // CHECK: [[#@LINE+2]]:{{.*}} remark:
  // CHECK-NEXT: 'in' needs a halo of width 1
#pragma hpdl independent
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < nx - 1; j++) out[i * nx + j] = in[(i + 1) * nx + j] + in[i * nx + j - 1];

  // CHECK: [[#@LINE+3]]:{{.*}} remark:
  // CHECK-NEXT: 't' needs a transpose for 't[j][i]'
  // CHECK-NEXT: 'x' needs a halo, as far as 'x[(i + 1) % n]' reaches
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 300; j++) u[i][j] = t[j][i] + x[(i + 1) % n];

  // CHECK: [[#@LINE+7]]:{{.*}} remark: the loop over 'i' is dealt out in turn
  // CHECK-NEXT: 'col' moves only if
  // CHECK-NEXT: 'x' needs the range that this rank's indices cover in 'x[col[i]]'
  // CHECK-NEXT: 'last' is a temporary, and keeps the last iteration's value
  // CHECK-NEXT: 'sum' is a reduction (sum)
  // CHECK-NEXT: 'best' is a reduction (greater)
  // CHECK-NEXT: 'at' goes with the reduction
#pragma hpdl independent schedule(cyclic)
  for (int i = 0; i < n; i++) {
    last = x[col[i]];
    sum += last;
    if (last > best) { best = last; at = i; }
  }

  // CHECK: [[#@LINE+3]]:{{.*}} remark:
  // CHECK: 'y' is merged over the ranges that each rank's indices cover in 'y[col[i]]'
  // CHECK-NEXT: all spread data is gathered on every rank, because 'unseen(i)' may read anything; a 'reads' clause would help
#pragma hpdl independent writes()
  for (int i = 0; i < n; i++) y[col[i]] = unseen(i);

  // CHECK: [[#@LINE+5]]:{{.*}} remark:
  // CHECK-DAG: 'in' is used at places that may lie far apart, such as 'in[n + i]'
  // CHECK-DAG: 'out' is used at places that may lie far apart, such as 'out[2 * n + i]'
  // CHECK: 'y' is merged (sum) over the ranges that each rank's indices cover in 'y[col[i]]'
  // CHECK: 'x' is merged from all ranks (sum), because nothing bounds 'x[(int)far]'
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    out[i] = in[i];
    const double far = in[n + i];
    out[2 * n + i] = far;
    y[col[i]] += far;
    x[(int)far]++;
  }
  return sum + last + best + at;
}
