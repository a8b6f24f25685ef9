// RUN: %cc %with-runtime && %t > %t.serial && rm -f %t.log %t.small
// RUN: %mpicc -shared -fPIC %S/Inputs/count_messages.c -o %t.so
// RUN: env HPDL_PROFILE=%t.json MESSAGE_LOG=%t.log %mpirun -np 4 env LD_PRELOAD=%t.so %t | diff %t.serial -
// RUN: %python %S/Inputs/check_bytes.py %t.json %t.log | FileCheck %s --check-prefixes=CHECK,WHOLE
// RUN: env HPDL_PROFILE=%t.json MESSAGE_LOG=%t.small HPDL_MESSAGE_LIMIT=1001 \
// RUN:   %mpirun -np 4 env LD_PRELOAD=%t.so %t | diff %t.serial -
// RUN: %python %S/Inputs/check_bytes.py %t.json %t.small | FileCheck %s --check-prefixes=CHECK,CUT
// RUN: not env HPDL_MESSAGE_LIMIT=1k %mpirun -np 2 %t 2>&1 | FileCheck %s --check-prefix=BAD
#include "by_hand.h"

// WHOLE: version 1 largest {{[0-9][0-9][0-9][0-9][0-9]+}}
// CUT: version 1 largest 1001
// BAD: HPDL_MESSAGE_LIMIT must be a positive number of bytes
int main(void) {
  long(*a)[200] = malloc(200 * sizeof *a), (*b)[200] = malloc(200 * sizeof *b), sums[1000] = {0};

  for (int step = 0; step < 3; step++) {
    // CHECK: independent 3 [150, 150, 150, 150] 0
    INDEPENDENT(200, "pointer a\n", "write 8 at a, 1600*i + 8*range(0, 199, 1) must\n", a)
    for (int j = 0; j < 200; j++) a[i][j] = i * j + step;

    // Six rows a step.
    // CHECK: independent 3 [150, 150, 150, 150] 28800
    INDEPENDENT(200, "pointer a\npointer b\n",
                "read 1600 at a, 1600*min(i + 1, 199)\nread 1600 at a, 1600*max(i - 1, 0)\nwrite 1600 at b, 1600*i\n", a, b)
    for (int j = 0; j < 200; j++) b[i][j] = a[i < 199 ? i + 1 : i][j] - 2 * a[i > 0 ? i - 1 : i][j];
  }

  // CHECK: decompose 1 [0, 0, 0, 0] 240000
  hpdl_touch("decompose" HERE "pointer b\nspread at b, 0\naxis ?, 1600 whole\naxis 200, 8 block\n", b);

  // Closing counts for the last line that the program passed.
  // CHECK: fault {{[0-9]+}} [0, 0, 0, 0] 720000
  // Each rank receives two records of 8,002 bytes.
  // CHECK: independent 1 [50, 50, 50, 50] 64016
  INDEPENDENT(200, "pointer b\nobject sums\n", "read 8 at b, 1600*range(0, 199, 1) + 8*i\nreduce sum i64 at sums, 8*range(0, 999, 1)\n",
              b, sums, (long)sizeof sums)
  for (int j = 0; j < 200; j++) sums[j] += b[j][i];

  hpdl_close();
  printf("%lu %lu\n", checksum(*b, 200 * 200), checksum(sums, 1000));
}
