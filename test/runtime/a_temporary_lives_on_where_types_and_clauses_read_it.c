// RUN: %compare --ranks 3 %s
#include <stdio.h>

#define N 1009
static long a[N], b[N];

static void print(int *value) { printf("%d\n", *value); }

int main(void) {
  int kept __attribute__((cleanup(print))) = 0, width = 1, chunk = 1, start = 3;
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    kept = width = chunk = i % 11 + 1;
    a[i] = i + kept + width + chunk;
  }
  printf("%ld\n", ((long(*)[width])a)[1][0]);
#pragma hpdl independent schedule(cyclic, chunk)
  for (int i = 0; i < N; i++) b[i] = a[i];
  for (int run = 0; run < 3; run++) {
#pragma hpdl independent
    for (int i = start % 100; i < N; i++) {
      start = (int)a[i] + run;
      b[i] += start;
    }
  }
  printf("%ld %ld\n", b[10], b[30]);
}
