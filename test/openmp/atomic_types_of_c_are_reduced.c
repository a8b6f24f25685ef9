// RUN: %compare %s --ranks 3
// OPENMP: yes
#include <stdatomic.h>
#include <stdio.h>

int main(void) {
  static _Atomic int bins[13];
  atomic_long sum = 3;
  _Atomic unsigned char bits = 0;
  long plain = 0;
#pragma omp parallel for
  for (int i = 0; i < 10007; i++) {
    bins[i * i % 13]++;
    atomic_fetch_sub_explicit(&sum, i, memory_order_relaxed);
    bits ^= i / 3;
    (void)__sync_add_and_fetch(&plain, 2);
  }
  printf("%d %ld %d %ld\n", bins[4], (long)sum, bits, plain);
}
