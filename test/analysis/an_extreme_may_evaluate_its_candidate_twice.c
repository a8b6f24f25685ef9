// How often it does so depends on the iterations before, so that only a candidate with no effects can be shared.
// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc --hpdl-openmp -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not warning:
// OPENMP: yes
// EXPECT: serial
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { n = 211 };
static double a[n], slots[2];
static long calls;

static double plain(int i) { return a[i] * a[i]; }
static double counted(int i) { return calls++, a[i]; }
static double printed(int i) { return printf("%d\n", i), a[i]; }
static double stepped(int *i) { return a[(*i)++ % n]; }
static int slot(int i) { return calls++, i % 2; }

struct Range {
  double high, sum;
};
static struct Range widened(struct Range range, int i) {
  return (struct Range){MAX(counted(i), range.high), range.sum + i};
}

int main(void) {
  for (int i = 0; i < n; i++) a[i] = i * 37 % 101;
  double m[8] = {0}, greatest = 0, checked = 0;
  long steps = 0;
  struct Range range = {0, 0};
#pragma omp parallel for reduction(max : greatest)
  for (int i = 0; i < n; i++) greatest = MAX(plain(i), greatest);
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    if (plain(i) > checked) {
#pragma omp critical
      if (plain(i) > checked) checked = plain(i);
    }

  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++) m[0] = MAX(counted(i), m[0]);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (counted(i) > m[1]) m[1] = counted(i);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (printed(i) > m[2]) m[2] = printed(i);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (a[i] > m[3] && counted(i) > 3) m[3] = a[i];
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    int next = i;
    m[4] = MAX(stepped(&next), m[4]);
    steps += next;
  }
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++) slots[slot(i)] = MAX(a[i], slots[slot(i)]);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++) range = widened(range, i);

  printf("%g %g %ld %ld %g %g\n", greatest, checked, calls, steps, slots[1], range.high);
  for (int k = 0; k < 5; k++) printf("%g\n", m[k]);
}
