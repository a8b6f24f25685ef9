// Shorthand for tests of many short loops that read `a` and write `b`.
#include <stdio.h>

#define N 301
#define EACH _Pragma("hpdl independent") for (int i = 0; i < N; i++)
#define UP_TO(n) for (int j = 0; j < (n); j++)
static long a[N], b[N];

// Prints a checksum of `b`, and clears it.
static void show(const char *name) {
  long sum = 0;
  for (int i = 0; i < N; i++) sum = (sum * 31 + b[i]) % 1000003, b[i] = 0;
  printf("%s %ld\n", name, sum);
}
