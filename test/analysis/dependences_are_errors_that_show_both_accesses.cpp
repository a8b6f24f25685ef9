// RUN: not %hpdlcxx -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
#include <cstdio>
#include <list>
#include <random>
#include <vector>

double a[100], b[100][100];
struct { double left, right; } cells[100];
void unseen(double *);
static double previous(const std::vector<double> &v, int i) { return v[i - 1]; }

void illegal(int n, double **rows, std::vector<double> &v, std::list<int> &list) {
  double s = 0;
  int k = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = a[i + 1];
  // CHECK: [[#@LINE-1]]:{{.*}} error: iteration 'i' reads 'a[i + 1]', which a later iteration writes
  // CHECK: [[#@LINE-2]]:{{.*}} note: it is written here
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) rows[i][j] = i > 0 ? rows[i - 1][j] : 0;
  // CHECK: [[#@LINE-1]]:{{.*}} error: iteration 'i' reads 'rows[i - 1][j]', which an earlier iteration writes
#pragma hpdl independent
  for (int i = 1; i < n; i++) v[i] = previous(v, i);
  // CHECK: error: iteration 'i' reads 'v[i - 1]', which an earlier iteration writes
#pragma hpdl independent collapse(2)
  for (int i = 0; i < 100; i++)
    for (int j = 3; j < 100; j++) b[i][j] = b[i][j - 3];
  // CHECK: [[#@LINE-1]]:{{.*}} error: iteration 'j' reads 'b[i][j - 3]', which an earlier iteration writes
#pragma hpdl independent
  for (int i = 0; i < n; i++) s = 0.5 * s + a[i];
  // CHECK: [[#@LINE-1]]:{{.*}} error: iteration 'i' reads 's', which an earlier iteration writes
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[k] = i, k = 2 * k + 1;
  // CHECK: [[#@LINE-1]]:{{.*}} error: iteration 'i' reads 'k', which an earlier iteration writes
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 5; j < i; j++) a[k++] = j;
  // CHECK: [[#@LINE-3]]:{{.*}} warning: this loop runs serially: an iteration may read in 'k' what an earlier one wrote
#pragma hpdl independent
  for (int i = 0; i < n; i++) i += a[i] > 0;
  // CHECK: [[#@LINE-1]]:{{.*}} error: the body of an independent loop must not change its variable
#pragma hpdl independent
  for (int i = 0; i < n; i++) n--;
  // CHECK: [[#@LINE-1]]:{{.*}} error: the body of an independent loop must not change its bound or step
#pragma hpdl independent
  for (int i = 0; i < n; i++) std::scanf("%lf", &a[i]);
  // CHECK: [[#@LINE-1]]:{{.*}} error: the iterations are not independent: each call of 'scanf' depends on the one before
#pragma hpdl independent
  for (int &x : list) x++;
  // CHECK: [[#@LINE-1]]:{{.*}} error: 'independent' needs a range with random access
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (a[i] < 0) goto out;
  // CHECK: error: 'goto{{.*}}' leaves the independent loop
#pragma hpdl single
  unseen(a);
  // CHECK: [[#@LINE-1]]:{{.*}} error: the body of 'unseen' is in another file, so this 'single' needs a 'writes' clause
  // CHECK: note: add 'writes(a[:])' if that is true
out:
  std::printf("%g %d\n", s, k);
}

void legal(int n, int k) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) cells[i].left = cells[i + 1].right;
#pragma hpdl independent
  for (int i = 1; i < n; i += 2) a[i] = a[i - 1] + a[i + 1];
#pragma hpdl independent
  for (int i = 0; i < 50; i++) a[i] = a[i + 50];
#pragma hpdl independent
  for (int i = 1; i < n; i++)
    if (i % 2 == k) a[i] = a[i - 1];
#pragma hpdl independent
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) b[i][j] = b[i][j - 1];
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] += 1, a[i + 1] += 2;
}
