// RUN: %cxx %with-runtime
// RUN: not %mpirun -np 2 %t 2>&1 | FileCheck %s
#include "by_hand.h"

int main() {
  long *a = new long[1000]();

  // A loop that every rank runs in full may be left, and the next one is shared again.
  try {
    INDEPENDENT(1000, "pointer a\n", "update product i64 at a, 8*?\n", a) if (i == 7) throw 1;
  } catch (int) {
    puts("caught");
    fflush(stdout);
  }

  // CHECK-DAG: caught
  // CHECK-DAG: .cpp:[[@LINE+2]]: hpdl: an exception is leaving code that the ranks share
  try {
    INDEPENDENT(1000, "pointer a\n", "write 8 at a, 8*i\n", a) if (i == 700) throw 1;
  } catch (int) {
    return 0;
  }
}
