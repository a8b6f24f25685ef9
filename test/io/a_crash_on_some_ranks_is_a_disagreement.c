// RUN: %hpdlc -Werror %s -o %t
// RUN: not %mpirun -np 2 %by-rank %t , %t crash 2>&1 | FileCheck %s
// CHECK: hpdl: the ranks took different paths: {{.*}}reached a crash
#include <time.h>

int main(int argc, char **argv) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 100; i++) sum += i;
  if (argc > 1) *(volatile int *)0 = 0;
  return time(NULL) < sum;
}
