// RUN: %compare %s --ranks 2,3,7
#include <stdio.h>

int main(void) {
  int event[90], level = 0, where = 58, other = 5, never = 6;
  double size = 0.5;
  for (int i = 0; i < 90; i++) event[i] = i == 3 ? 500 : i == 58 ? 0 : i == 40 ? 7 : -1;
  // The last find stores the values that the variables began with.
#pragma hpdl independent schedule(cyclic, 4)
  for (int i = 0; i < 90; i++) {
    if (event[i] >= 0) {
      level = event[i];
      where = i;
      size = event[i] + 0.5;
    }
    if (event[i] > 1000) other = event[i], never = i;
  }
  printf("%d %d %g %d %d\n", level, where, size, other, never);
#pragma hpdl independent schedule(dynamic, 3)
  for (int i = 89; i >= 0; i--)
    if (event[i] > 0) where = i, level = event[i];
  printf("%d %d\n", level, where);
  return 0;
}
