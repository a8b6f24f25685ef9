// FLAGS: -fopenmp -Wall -Werror -Wno-unknown-pragmas
// RUN: %compare %s --ranks 2
#include <stdio.h>

int main(void) {
  static long a[30][8];
  int stride = 2;
#ifdef _OPENMP
#pragma hpdl independent
#endif
#pragma omp parallel for num_threads(2) default(none) shared(a, stride) // a comment
  for (int i = 0; i < 30; i += stride)
    for (int j = 0; j < 8; j++) a[i][j] = i * j;
#pragma hpdl independent collapse(2)
  _Pragma("omp parallel for num_threads(2) default(none) shared(a)") for (int i = 0; i < 30; i++)
#pragma GCC unroll 2
    for (int j = 0; j < 8; j++) a[i][j] += j;
  printf("%ld %ld\n", a[28][7], a[29][7]);
  return 0;
}
