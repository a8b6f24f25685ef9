// RUN: %compare %s --ranks 2,3,5
// EACH: sums searches lookups rows helper
// MAX-BYTES: 1e5
// RUN: %hpdlc --hpdl-explain -Wall -Wextra -Werror -c %s -o %t.o 2>&1 | FileCheck %s
// Each case has arrays of a megabyte or more, which loops with no directive read. They must see the serial bits.
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { N = 150001 };
static double total;

static double *filled(int n) {
  double *a = malloc(n * sizeof *a);
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = 1.0 / (1 + i * 7919L % 10007) + (i == 90001) * 3 + (i == 140000) * 2;
  return a;
}

static void sums(void) {
  const double *a = filled(N);
  double sum = 0.1, mean = 0, step;
  unsigned long hash = 5;
  int i;
  // CHECK-DAG: [[@LINE+1]]:3: remark: this plain loop is a relay
  for (i = 1; i < N; i++) {
    step = a[i] - a[i - 1];
    sum += step * step;
    hash = hash * 31 + (a[i] > 0.001);
    total += log(a[i] - 1e-3) > 0;
  }
  printf("%a %a %a %lu %d %d\n", sum, step, total, hash, i, errno);
  for (i = N - 1; i >= 0; i -= 3) mean = 0.999 * mean + a[i];
  printf("%a %d\n", mean, i);
}

static void searches(void) {
  for (double limit = 0.5; limit < 5; limit += 1) {
    const double *a = filled(N);
    int i, seen = 0, where = -1;
    // CHECK-DAG: [[@LINE+1]]:5: remark: this plain loop is a relay
    for (i = 0; i < N; i++) {
      if (a[i] > limit) break;
      seen++;
    }
    for (int k = N - 1; k > 0; k--) {
      if (a[k] <= limit) continue;
      where = k;
      break;
    }
    printf("%d %d %d\n", i, seen, where);
  }
}

/// Only a `break` ends these, or they have no iterations.
static void endless(int zero) {
  const double *a = filled(1100);
  size_t down, up;
  int odd;
  unsigned char round;
  double sum = 0;
  for (down = 1099; down >= (size_t)zero; down--)
    if (a[down] > 0.01) break;
  for (up = 1; up < (size_t)zero - 1; up++)
    if (a[up] > 0.01) break;
  for (odd = 1; odd != 1100 + zero; odd += 2)
    if (a[odd] > 0.01) break;
  for (int i = 0; i < zero; i += 1100 / zero) sum += a[i];
  for (round = 0; round < 254 + zero; round += 7) sum += a[round];
  for (int i = 99; i >= 0; i += zero - 1u) sum += a[i];
  printf("%zu %zu %d %a\n", down, up, odd, sum);
}

static volatile sig_atomic_t stop;
static void onAlarm(int signal) { stop = signal; }

/// These look at what each process has for itself.
static void ownThings(void) {
  const double *a = filled(1100);
  uintptr_t function = 0;
  long early = 0;
  for (int i = 0; i < 1100; i++)
    if (a[i] > 0.01) function = (uintptr_t)&labs;
  const clock_t start = clock();
#pragma hpdl independent
  for (int i = 0; i < 30; i++) early += clock() < start;
  a = filled(1100);
  signal(SIGALRM, onAlarm);
  ualarm(1000, 0);
  for (long i = 0; i < 1L << 50; i++)
    if (stop || a[i % 1100] < 0) break;
  printf("%ld %ld\n", ((long (*)(long))function)(-3), early);
}

static void copiedPointer(void) {
  const double *a = filled(1100);
  uintptr_t stream = 0;
  for (int i = 0; i < 1100; i++) {
    const void *pointer = a[i] > 0.01 ? stdout : NULL;
    uintptr_t bits;
    memcpy(&bits, &pointer, sizeof bits);
    stream |= bits;
  }
  fputs("Each rank has its own address for this stream.\n", (FILE *)stream);
}

/// Every rank needs all of the short array.
static void lookups(void) {
  const double *a = filled(N), *few = filled(900);
  double sum = 0;
  for (int i = 0; i < N; i++) sum += a[i] * few[i % 900];
  int at = 3;
  for (int i = 0; i < 2000; i++) at = (at * 5 + (few[at] > few[i % 900])) % 900;
  printf("%a %d\n", sum, at);
}

static void rows(void) {
  const int n = 401;
  double **a = malloc(n * sizeof *a), *row, sum = 0;
  int i, j;
  for (i = 0; i < n; i++) a[i] = malloc(n * sizeof **a);
#pragma hpdl independent
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) a[i][j] = 1.0 / (i + 2 * j + 1);
  for (i = 0; i < n; i++) {
    row = a[i];
    for (j = 0; j < n && row[j] > 0.002; j++) sum += row[j];
  }
  printf("%a %d %d\n", sum, i, j);
}

static double norm(const double *a, int n) {
  double sum = 0;
  // CHECK-DAG: [[@LINE+1]]:3: remark: this plain loop is a relay
  for (int i = 0; i < n; i++) sum += a[i] * a[i];
  return sqrt(sum);
}

static void helper(void) {
  const double *a = filled(N);
  printf("%a\n", norm(a, N));
  printf("%a %a\n", norm(a + 100000, 5), norm(a, 0));
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  if (name[0] == 's' && name[1] == 'u') sums();
  if (name[0] == 's' && name[1] == 'e') searches(), endless(argc - 2);
  if (name[0] == 'l') lookups(), ownThings();
  if (name[0] == 'r') rows();
  if (name[0] == 'h') helper(), copiedPointer();
}
