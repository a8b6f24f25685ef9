// Arrays for the tests of `ordered`, and a digest of their bits.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fill(unsigned *a, int count, unsigned seed) {
#pragma hpdl independent
  for (int k = 0; k < count; k++) a[k] = (k * 2654435761u + seed) >> 7;
}

static void show(const char *name, const void *bytes, long size) {
  const unsigned char *byte = (const unsigned char *)bytes;
  unsigned long digest = 0;
#pragma hpdl independent
  for (long k = 0; k < size; k++) digest += byte[k] * (k * k + 1ul);
  printf("%s %lx\n", name, digest);
}
