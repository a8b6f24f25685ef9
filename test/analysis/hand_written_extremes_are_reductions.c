// RUN: %compare %s --ranks 3
// OPENMP: yes
// Each form treats zeros of both signs and NaNs in its own way, and must go on doing so.
#include <math.h>
#include <stdio.h>

enum { N = 1201 };
static double a[N];

static double either(double x, double y);
static double early(double x, double y) {
  if (y >= x) return y;
  return x;
}
static double assigned(double x, double y) {
  double least;
  if (x < y) {
    least = x;
  } else {
    least = y;
  }
  return least;
}
static double replaced(double x, double y) {
  if (x <= y) x = y;
  return x;
}
static double copied(double x, double y) {
  double least = x;
  if (y < least) least = y;
  return least;
}

#define BOTH_WAYS(f)                                                                                         \
  {                                                                                                          \
    double first = a[0], second = a[0];                                                                      \
    _Pragma("omp parallel for") for (int i = 0; i < N; i++) first = f(first, a[i]);                          \
    _Pragma("omp parallel for") for (int i = 0; i < N; i++) second = f(a[i], second);                        \
    printf("%g %g\n", first, second);                                                                        \
  }

static void all(void) {
  BOTH_WAYS(either)
  BOTH_WAYS(early)
  BOTH_WAYS(assigned)
  BOTH_WAYS(replaced)
  BOTH_WAYS(copied)
}

int main(void) {
  for (int i = 0; i < N; i++) a[i] = i * 37 % 101 - 50;
  all();
  for (int i = 0; i < N; i++) a[i] = i < N / 2 ? 0.0 : -0.0;
  all();
  for (int i = 0; i < N; i++) a[i] = i == 700 ? NAN : i * 37 % 1009;
  all();
  return 0;
}

static double either(double x, double y) {
  if (x > y)
    return x;
  else
    return y;
}
