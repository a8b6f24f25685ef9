// RUN: %compare %s --ranks 2,3
// FLAGS: -fopenmp
// NOTE: runs an OpenMP region with a number of threads that it knows
#include <stdio.h>

enum { NY = 64, NX = 3000 };
static long a[NY][NX];

static long total(long *row, int by) {
  long sum = 0;
#pragma hpdl independent
  for (int j = 0; j < NX; j++) sum += row[j] += by * j;
  return sum;
}

int main(void) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < NY; i++)
    for (int j = 0; j < NX; j++) a[i][j] = i * j % 13;
#pragma omp parallel for num_threads(3) schedule(dynamic) reduction(+ : sum)
  for (int i = 0; i < NY; i++) sum += total(a[i], i);
  printf("%ld %ld\n", sum, total(a[NY - 1], 1));
  return 0;
}
