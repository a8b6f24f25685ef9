// Each loop differs in one point from a form that is shared.
// RUN: %compare %s --ranks 3
// RUN: %hpdlcxx -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning:
// EXPECT: serial
#include <cstdio>
#include <random>

const int n = 120;
static double v[n], out[3 * n], rows[n][n];

static int numbers[n + 2] = {7, 3};

struct Pair {
  double re, im;
};
static Pair total;
static Pair swapped(Pair a, double e) { return {a.im + e, a.re + e}; }
static Pair damped(Pair a, double e) { return {0.5 * a.re + e, a.im + e}; }
static Pair restarted(Pair a, double e) { return {e - a.re, a.im}; }
static Pair logged(Pair a, int i) { return out[i] = a.re, Pair{a.re + 1, a.im}; }
static Pair peeking(Pair a, int i) { return out[i] = total.re, Pair{a.re + 1, a.im}; }
static Pair capped(Pair a, double e) {
  if (a.re > 100) return a;
  return {a.re + e, a.im};
}
static Pair aliased(Pair a, int i) {
  Pair result = {0, 0};
  const double *view = &result.re;
  result.re = a.re + 1, result.im = a.im;
  out[i] = *view;
  return result;
}
static int rounded(int sum, double e) { return sum + e; }

static void show() {
  double sum = total.re + 3 * total.im;
  for (int i = 0; i < 3 * n; i++) sum += (i + 1) * out[i];
  std::printf("%.17g\n", sum);
}

static void folds() {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'total'
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = swapped(total, v[i]);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'total'
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = damped(total, v[i]);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'total'
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = restarted(total, v[i]);
  show();
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'total'
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = logged(total, i);
  show();
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = peeking(total, i);
  show();
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'total'
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = aliased(total, i);
  total = {};
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'total'
#pragma hpdl independent
  for (int i = 0; i < n; i++) total = capped(total, v[i]);
  show();
  int whole = 0;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'whole'
#pragma hpdl independent
  for (int i = 0; i < n; i++) whole = rounded(whole, v[i] - 30.5);
  std::printf("%d\n", whole);
}

static void indices() {
  int at = 0;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'at'
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (v[i] > 20) out[at++] = i;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'at'
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    if (i % 7 == 0) continue;
    out[at++] = -i;
  }
  // Only the data says whether two iterations meet, so this is no error.
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'out[pick]'
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++) {
      const int pick = (numbers[i + j] + i) % n;
      out[pick] = 0.5 * out[pick] + i;
    }
  std::printf("%d\n", at);
  show();
}

static void searches() {
  int last = 0, skewed = 0, moved = 0, used = 0;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'last'
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (v[i] >= v[last]) last = i;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'skewed'
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (v[i] > 0.9 * v[skewed]) skewed = i;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: the result in 'moved' depends on the order
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    out[i] = v[i] - i;
    if (out[i] < out[moved]) moved = i;
  }
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'used'
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    if (v[i] > v[used]) used = i;
    out[i] = used;
  }
  std::printf("%d %d %d %d\n", last, skewed, moved, used);
  show();
}

#define SWEEP                                                                                                \
  for (int i = 0; i < n; i++) {                                                                              \
    for (int j = 0; j < n - i; j++) work[j] = i + j;                                                         \
    rows[i][0] += work[n - i - 1];                                                                           \
  }
static void readLater(double *work) {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which iteration is the last to write 'work[j]'
#pragma hpdl independent
  SWEEP
}
static void handedOn(double *work) {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which iteration is the last to write 'work[j]'
#pragma hpdl independent
  SWEEP
}
static void throughPointer(double *work) {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which iteration is the last to write 'work[j]'
#pragma hpdl independent
  SWEEP
}
static void alsoData(double *work, const double *data) {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which iteration is the last to write 'work[j]'
#pragma hpdl independent
  SWEEP
#pragma hpdl independent
  for (int i = 0; i < n; i++) rows[i][1] = data[i];
}
static double middle(const double *values) { return values[n / 2]; }

static void stopsEarly(double *work) {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which iteration is the last to write 'work[j]'
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      work[j] = v[i];
      if (j + i == n) break;
    }
}

static void buffers() {
  static double first[n], second[n], third[n], fourth[n], fifth[n], sixth[n];
  readLater(first);
  stopsEarly(first);
  handedOn(second);
  void (*sweep)(double *) = throughPointer;
  throughPointer(third);
  sweep(fourth);
  alsoData(fifth, sixth);
  alsoData(sixth, fifth);
  std::printf("%g %g %g %g\n", first[n / 2] + 100 * first[2], middle(second), fourth[n / 2], rows[n / 2][1]);
}

int main() {
#pragma hpdl independent
  for (int i = 0; i < n; i++) v[i] = i * 37 % 59;
  folds(), indices(), searches(), buffers();

  struct {
    unsigned seen : 1, count : 12;
  } flags = {};
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'flags.count'
#pragma hpdl independent
  for (int i = 0; i < n; i++) flags.count += v[i] > 9;
  std::normal_distribution<double> normal;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'normal(own)'
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    std::mt19937 own(i);
    out[i] = normal(own);
  }
  std::printf("%d\n", flags.count);
  show();
}
