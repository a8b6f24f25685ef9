// The sanitizer's allocator reads the clock, and its leak report opens the executable.
// RUN: %hpdlc -Werror -fsanitize=address %s -o %t
// RUN: not %mpirun -np 2 %t 2> %t.errors | FileCheck %s
// RUN: FileCheck %s --check-prefix REPORT < %t.errors
// CHECK: is agreed: 1
// REPORT-NOT: hpdl:
// REPORT: LeakSanitizer
#include "Inputs/agreed.h"

#include <stdlib.h>
#include <time.h>

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < 20; i++) free(malloc(i < 10 ? 1 : 5000 * i));
  for (int i = 0; i < 10; i++) {
    char *volatile lost = malloc(40 + 90 * i);
    (void)lost;
  }
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  SHOW_AGREED(now.tv_nsec);
  return 0;
}
