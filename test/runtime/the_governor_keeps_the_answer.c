// What the governor decides depends on the clock, so only the answer is tested here.
// RUN: %cc -O1 %s -o %t.serial && %t.serial > %t.expected && %hpdlc -O1 %s -o %t
// RUN: env -u HPDL_SHARE %mpirun -np 3 %t | diff - %t.expected
// RUN: env HPDL_SHARE=random:1 %mpirun -np 2 %t | diff - %t.expected
// RUN: env HPDL_SHARE=sometimes not %mpirun -np 2 %t 2>&1 | FileCheck %s
// CHECK: hpdl: HPDL_SHARE must be 'always', or not be set
#include <stdio.h>

static unsigned a[4000], b[4000];

static unsigned dot(const unsigned *x, const unsigned *y, int n) {
  unsigned sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

int main(void) {
  unsigned total = 1;
  for (int t = 0; t < 300; t++) {
#pragma hpdl independent
    for (int i = 1; i < 3999; i++) b[i] = a[i - 1] + a[i + 1] + total + i;
    for (int k = 0; k < 100; k++) total += dot(a + (t + k * 37) % 3990, b + (t * k) % 3990, 8);
#pragma hpdl independent
    for (int i = 0; i < 4000; i++) {
      a[i] = b[3999 - i] >> 1;
      if (i == t * 13 && t % 50 == 0) printf("%u\n", a[i]);
    }
  }
  // A run without a footprint follows runs that are paused.
  static int verbose;
  for (int t = 0; t < 20000; t++) {
    verbose = t % 4000 == 3999;
#pragma hpdl independent
    for (int i = 0; i < 9; i++) {
      a[i] += t;
      if (verbose) total = total * 3 + a[i];
    }
  }
  printf("%u\n", total);
}
