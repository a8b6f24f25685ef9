// Rank 0 sleeps before it sends, first a short message and then a long one.
// RUN: %cc %with-runtime && env HPDL_PROFILE=%t.json %mpirun -np 2 %t
// RUN: %python %S/Inputs/largest_times.py %t.json | FileCheck %s
#include "by_hand.h"

#include <unistd.h>

int main(void) {
  long(*a)[1 << 14] = calloc(2, sizeof *a), (*b)[1 << 14] = calloc(2, sizeof *b);
  for (long width = 8; width <= (long)sizeof *a; width <<= 14) {
    // CHECK: [[@LINE+1]] independent: rank 0 compute{{$}}
    INDEPENDENT(2, "pointer a\n", "write 131072 at a, 131072*i\n", a) {
      a[i][0] += 1;
      if (i == 0) usleep(300000);
    }
    if (width == 8) {
      // CHECK: [[@LINE+1]] independent: rank 1 wait{{$}}
      INDEPENDENT(2, "pointer a\npointer b\n", "write 131072 at b, 131072*i\nread 8 at a, 0\n", a, b)
      b[i][0] = a[0][0];
    } else {
      // CHECK: [[@LINE+1]] independent: rank 1 wait{{$}}
      INDEPENDENT(2, "pointer a\npointer b\n", "write 131072 at b, 131072*i\nread 131072 at a, 0\n", a, b)
      b[i][0] = a[0][0];
    }
  }
  return 0;
}
