// The runtime follows `extra` to see what the loop might read. The rounding mode must survive its fault.
// RUN: %compare %s
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

struct table {
  long *values;
};

__attribute__((noinline)) void fill(long *a, int n, const struct table *extra) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = a[i] < 0 ? extra->values[i] : a[i] + i;
}

int main(void) {
  long *a = calloc(5000, sizeof *a);
  fesetround(FE_UPWARD);
  const unsigned long wild[] = {0, 64, 0x123456789abcdef0};
  for (int k = 0; k < 3; k++) fill(a, 5000, (const struct table *)wild[k]);
  // The environment lies above the serial stack, so this stray read does no harm there.
  (void)*(const volatile char *)((unsigned long)wild + 1500);
  printf("%ld %d\n", a[4999], fegetround() == FE_UPWARD);
}
