// RUN: %hpdlc --hpdl-explain %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %compare %s --ranks 3
// EXPECT: serial
#include <stdio.h>

enum { N = 900 };
static long a[N], b[N], buffer[4], history;
static int tracing, level;
static FILE *journal;

static void trace(long value) {
  if (tracing) history = history * 31 % 1000003 + value;
}

static void step(int verbose) {
  long sum = 0;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially unless 'tracing' is 0: {{.*}} 'history'
#pragma hpdl independent
  for (int i = 0; i < N; i++) trace(a[i] += i), sum += a[i];

  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially unless 'verbose' and 'level' are 0
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    if (verbose && a[i] % 2) history = history * 3 % 1009 + i;
    if (level > 1) history = history * 5 % 1013 + i;
    if (journal) a[i]++;
    b[i] += a[i];
  }

  // With the switch on, the first iteration reads what an earlier run has left in the buffer.
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: 
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    if (verbose) b[i] += buffer[2];
    buffer[2] = a[i];
    b[i] += buffer[2];
  }

  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: 
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (verbose) history = history * 7 % 1019 + b[i];
  printf("%ld %ld %ld %ld\n", sum, history, b[0], b[N - 1]);
}

int main(void) {
  for (int t = 0; t < 9; t++) {
    tracing = t % 3 == 1, level = t % 4;
    step(t % 2);
  }
}
// CHECK: 0 of 4 loops are shared
// CHECK-NEXT: unless 'tracing' is 0
