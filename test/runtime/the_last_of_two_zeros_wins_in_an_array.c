// RUN: %compare %s --ranks 2,3
// FLAGS: -O1
#include <math.h>
#include <stdio.h>

#define MAX(x, y) ((x) > (y) ? (x) : (y))

int main(void) {
  static double e[3000];
  double best[3] = {0, 0, 0}, least[3] = {-9, -9, -9};
#pragma hpdl independent
  for (int i = 0; i < 3000; i++) e[i] = i < 2100 ? -0.0 : i % 3 ? 0.0 : -1;
#pragma hpdl independent
  for (int i = 0; i < 3000; i++) best[i % 3] = MAX(best[i % 3], e[i]);
  printf("%g %g %g\n", best[0], best[1], best[2]);

  // The first of equals wins here, and another rank has it than the one with the first iteration.
  double first[3] = {-9, -9, -9}, last[3] = {0, 0, 0};
#pragma hpdl independent schedule(cyclic, 100)
  for (int i = 0; i < 3000; i++) {
    const double value = i < 100 ? -5 : i < 200 ? -0.0 : 0.0;
    if (value > first[i % 3]) first[i % 3] = value;
  }
#pragma hpdl independent
  for (int i = 0; i < 3000; i++)
    if (e[i] >= last[i % 3]) last[i % 3] = e[i];
  printf("%g %g %g %g\n", first[0], first[2], last[0], last[1]);

  // The compiler drops the comparison with this NaN, which is the last value of the first of two ranks.
#pragma hpdl independent
  for (int i = 0; i < 3000; i++) {
    const double value = i == 1499 ? NAN : e[i] + i;
    least[i % 3] = least[i % 3] <= value ? least[i % 3] : value;
  }
  printf("%g %g %g\n", least[0], least[1], least[2]);
}
