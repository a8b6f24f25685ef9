// RUN: %compare %s --ranks 2,3
// MAX-BYTES: 4e6
// Nothing bounds these writes, which change a few elements of arrays of 4 MB.
#include <stdio.h>
#include <stdlib.h>

enum { N = 500009, FEW = 90 };
struct wide {
  long low, middle[78], high;
};

static unsigned long scramble(unsigned long x) {
  for (int k = 0; k < 3; k++) x = (x ^ x >> 7) * 2654435761u;
  return x;
}

int main(void) {
  long *a = calloc(N, sizeof *a), *count = calloc(N, sizeof *count);
  struct wide *w = calloc(N / 80, sizeof *w);
  for (int t = 0; t < 3; t++) {
#pragma hpdl independent
    for (int i = 0; i < FEW; i++) {
      a[scramble(i + FEW * t) % N] = i + 1;
      count[scramble(i % 20) % N] += i * 1000003;
    }
  }
  // The first and the last iteration change the two ends of one element, so the loop must be undone.
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    struct wide *one = &w[scramble(i % 8) % (N / 80)], next = *one;
    if (i == 0) next.low = 5;
    if (i == 8) next.high = next.low + 1;
    *one = next;
  }
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + a[i] + 7 * count[i] + (i < N / 80 ? w[i].low + 3 * w[i].high : 0);
  printf("%lu\n", sum);
}
