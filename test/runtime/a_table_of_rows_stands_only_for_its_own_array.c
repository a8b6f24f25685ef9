// RUN: %compare %s --ranks 2,3
// In such a program, each rank has its own addresses for the rows.
// RUN: %cc %s -o %t.serial && %t.serial > %t.expected && %hpdlc -pie -fPIE %s -o %t
// RUN: %mpirun -np 3 %t | diff - %t.expected
#include <stdio.h>

static long x[4400], y[4400], *rows[4000];

static void add(int count) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 4400; i++) x[i] += i + 1, y[i] += 2 * i + 1;
#pragma hpdl independent
  for (int i = 0; i < count; i++) sum += rows[i] ? rows[i][3] * (i + 1) : 0;
  printf("%ld\n", sum);
}

/// One of the two arrays starts where the other ends.
static void addWithLast(long *most, long *last) {
  for (int i = 0; i < 1100; i++) rows[i] = most + 4 * i;
  rows[1100] = last;
  add(1101);
}

int main(void) {
  addWithLast(x, y);
  addWithLast(y, x);
  rows[1100] = NULL;
  add(4000);
}
