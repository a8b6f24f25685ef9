// RUN: %hpdlc --hpdl-explain -c %s -o %t.o 2>&1 | grep 'remark: this time loop' | FileCheck %s
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void elsewhere(void);
volatile int stop;

static void sweep(int n, const double *u, double *v) {
#pragma hpdl independent
  for (int i = 1; i < n - 1; i++) v[i] = u[i - 1] + u[i + 1];
}

void loops(int n, double *u, double *v, int *log) {
  double sum = 0;
  // CHECK: :[[#@LINE+1]]:{{.*}} runs several steps at a time
  for (int t = 0; t < n; t++) {
    sweep(n, u, v);
    sweep(n, v, u);
  }
  // CHECK: :[[#@LINE+1]]:{{.*}} one step at a time: the loop at line [[#@LINE+2]] has a reduction
  while (sum < 9) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) sum *= u[i];
  }
  // CHECK: :[[#@LINE+1]]:{{.*}} 'scale' needs the result of a reduction at once
  for (int t = 0; t < n; t++) {
    const double scale = sum > 1 ? 0.5 : 1;
#pragma hpdl independent
    for (int i = 0; i < n; i++) sum += u[i] *= scale;
  }
  // CHECK: :[[#@LINE+1]]:{{.*}} the loop at line [[#@LINE+2]] might fail in a step that the program never reaches
  while (sum < 9) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) sum += 100 / log[i]--;
  }
  // CHECK: :[[#@LINE+1]]:{{.*}} the loop at line [[#@LINE+2]] writes a single value
  while (*log < 9) {
#pragma hpdl independent
    for (int i = 0; i < n; i++)
      if (i == 3) *log = u[i]++;
  }
  // CHECK: :[[#@LINE+1]]:{{.*}} 'printf({{.*}})' cannot be repeated
  for (int t = 0; t < n; printf("%d", t++)) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} 'clock()' cannot be repeated
  while (clock() < 100) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} 'free(u)' cannot be repeated
  for (int t = 0; t < n; t++, free(u), u = v, v = calloc(n, 8)) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} 'stop' may change at any time
  while (!stop) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} 'elsewhere()' calls code that hpdlc does not see
  for (int t = 0; t < n; t++, elsewhere()) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} 'u[5]' may touch what a shared loop writes
  while (u[5] > 1) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} 'log[t]' is written outside the shared loops
  for (int t = 0; t < n; log[t] = 1, t++) sweep(n, u, v);
  // CHECK: :[[#@LINE+1]]:{{.*}} runs several steps at a time
  for (int t = 0; t < n; t++) {
    sweep(n, u, v);
    if (t == 77) break;
  }
}
