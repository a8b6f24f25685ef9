// Each loop runs first on ordinary data, and is shared. Then a NaN, or a part of a product that is out of range,
// makes the order matter.
// RUN: %compare %s --ranks 2,3,7
// EXPECT: same-or-error
// FLAGS: -lm
// EXPECT: serial
// RUN: %hpdlc -O2 %s -o %t -lm
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | grep 'rank 1: [so]' | FileCheck %s
// Clang would compare in a way that a NaN does not show in.
// RUN: %hpdlc --hpdl-cc=clang %s -o %t.clang -lm && clang %s -o %t.serial -lm
// RUN: %t.serial > %t.expected && %mpirun -np 2 %t.clang | diff - %t.expected
// RUN: %hpdlc --hpdl-cc=clang -O2 %s -o %t.clang -lm && %mpirun -np 2 %t.clang | diff - %t.expected
// RUN: %hpdlc -O2 -fno-trapping-math -w %s -o %t.quiet -lm && %mpirun -np 2 %t.quiet | diff - %t.expected
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) <= (b) ? (a) : (b))
enum { N = 1200 };
static double x[N], y[N];

static void extremes(void) {
  double most = 0, bins[4] = {0};
  float least = FLT_MAX;
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since a NaN
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    y[i] = 2 * y[i] + i;
    most = MAX(most, x[i]);
  }
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since a NaN
#pragma hpdl independent schedule(cyclic, 50)
  for (int i = 0; i < N; i++) least = MIN(least, (float)-x[i]);
#pragma hpdl independent
  for (int i = 0; i < N; i++) bins[i % 4] = MAX(bins[i % 4], x[i]);
  printf("%g %g %g %g %g\n", most, least, y[N - 1], bins[0], bins[1]);
  double lowest = 3;
#pragma hpdl independent
  for (int i = 0; i < N; i++) lowest = lowest <= x[i] ? lowest : x[i];
  printf("%g\n", lowest);
  // GCC compares these in a way that a NaN does not show in, so the loop runs serially.
  long double widest = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) widest = MAX(widest, (long double)x[i] - i);
  printf("%Lg\n", widest);

  // Only the clause makes this a reduction.
  most = 0;
#pragma hpdl independent reduction(max : most)
  for (int i = 0; i < N; i++)
    if (!(x[i] <= most)) most = x[i];
  printf("%g\n", most);
  // This comparison raises no exception, so the loop runs serially.
  most = 0;
#pragma hpdl independent reduction(max : most)
  for (int i = 0; i < N; i++) most = isgreater(most, x[i]) ? most : x[i];
  printf("%g\n", most);
}

static void product(double start, double factor) {
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since a NaN
#pragma hpdl independent
  for (int i = 0; i < N; i++) start *= i < N - 100 ? 1 : factor;
  printf("%a %d\n", start, fetestexcept(FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID));
}

// The last ties leave both variables as they were before the loop.
static void lastPlace(double value) {
  double most = -INFINITY;
  int side = -1;
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since an extreme stays at the limit of its type
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    const double e = i == 20 ? value : -INFINITY;
    if (e >= most) {
      most = e;
      side = i < 1000 ? 5 : -1;
    }
  }
  printf("%g %d\n", most, side);
}

int main(void) {
  // No trap may come from the runtime's own arithmetic, or from a part of a product.
  feenableexcept(FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID);
  for (int i = 0; i < N; i++) x[i] = N - i;
  extremes();
  lastPlace(1);
  lastPlace(-INFINITY);
  product(3, 2);
  product(0x1p-1000, 0x1p15);
  fedisableexcept(FE_ALL_EXCEPT);
  x[1000] = NAN;
  extremes();

  // The NaN is a constant, so no comparison need see it, and it is the last value of a rank.
  double top = 0;
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since a NaN
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    const double e = i == N / 2 - 1 ? NAN : -i;
    top = top > e ? top : e;
  }
  printf("%g\n", top);

  // This form passes over a NaN, so it is never in doubt.
  double most = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (x[i] >= most) most = x[i];
  printf("%g\n", most);
}
