// RUN: %compare %s
// RUN: %hpdlc --hpdl-emit %s > %t.c && FileCheck %s < %t.c
// RUN: %cc -c %t.c -o %t.o -I %root/runtime/include -O2 -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

static long a[64], grid[5][7];

static void show(long last) {
  long sum = 0;
  for (int i = 0; i < 64; i++) sum = (sum * 3 + a[i]) % 1000003;
  printf("%ld %ld\n", sum, last);
}

int main(int argc, char **argv) {
  const size_t n = 40 + (size_t)argc;
  int i = -1, j = -1, stride = argc + 2;
  (void)argv;

  // CHECK: {{^}}  /* #pragma hpdl independent */
  // CHECK: hpdl_loop_begin(&hpdl_loop1, 1, hpdl_counts1,
  // CHECK: while (hpdl_loop_next(&hpdl_loop1)) {
  // CHECK: {{^}}  for ({{.*}} k = hpdl_from1; k < hpdl_to1; k = k + hpdl_by1) a[k] += k;
#pragma hpdl independent
  for (int k = 2, end = stride * 9; end >= k; k = k + stride) a[k] += k;
#pragma hpdl independent
  for (size_t k = n - 1; k < n; k--) a[k] += 3;
#pragma hpdl independent
  for (unsigned k = 20; k != UINT_MAX; --k) a[k] *= 2;
#pragma hpdl independent
  for (unsigned long k = ULONG_MAX - 9; k < ULONG_MAX; k++) a[k - (ULONG_MAX - 9)] += 7;
#pragma hpdl independent
  for (long k = LONG_MIN; k < LONG_MAX / 2; k += LONG_MAX / 4) a[63] += 1;
#pragma hpdl independent
  for (short k = 30; k > 3; k -= 4) a[k] += 11;
  show(0);

#pragma hpdl independent
  for (i = 50; i >= 10; i += -stride) a[i] += 13;
  show(i);
#pragma hpdl independent
  for (; i < 20.5; i++) a[i] += 17;
  show(i);

  long *p;
#pragma hpdl independent
  for (p = a + 1; p < a + 60; p += 2) *p += 19;
  show(p - a);
  long(*row)[argc + 3];
#pragma hpdl independent
  for (row = (void *)a; row < (__typeof__(row))(a + 60); row++) (*row)[1] += 23;
  show(*row - a);

#pragma hpdl independent collapse(2)
  for (i = 0; i < argc - 1; i++)
    for (j = 0; j < 7; j++) grid[i][j] = 1;
  show(100 * i + j);
#pragma hpdl independent collapse(2)
  for (i = 4; i > 0; i--) {
    for (j = 1; j < 7; j += 4) grid[i][j] = i + j;
  }
  show(100 * i + j + grid[3][5]);
  return 0;
}
