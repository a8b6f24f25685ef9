// Data picks the subscripts, so only the pointers could say which arrays are meant, and they lie in others.
// RUN: %compare %s --ranks 2,3
// Blocks of 16 KiB and more lie far apart, so their loops stay shared.
// RUN: %hpdlc %s -o %t && env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t large > %t.log 2>&1
// RUN: FileCheck %s --implicit-check-not serial < %t.log
// CHECK: rank 0: static
#include <stdio.h>
#include <stdlib.h>

static double *vector(int low, int n) { return (double *)calloc(n, sizeof(double)) - low; }

static void shuffle(double *to, double *from, int low, int n) {
  int *place = malloc(n * sizeof *place);
  double sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    place[i] = low + (int)(i * 7L % n);
    from[low + i] = i % 13;
  }
#pragma hpdl independent
  for (int i = 0; i < n; i++) to[place[i]] = from[place[n - 1 - i]] + i;
#pragma hpdl independent
  for (int i = 0; i < n; i++) from[low + (int)to[low + i] % n] += 1;
  for (int i = 0; i < n; i++) sum += i * to[low + i] + from[low + i] * (i % 5);
  printf("%d %d: %.0f\n", low, n, sum);
  free(place);
}

static void on_the_stack(void) {
  double one[600], other[600];
#pragma hpdl independent
  for (int i = 0; i < 600; i++) one[i] = other[i] = 0;
  shuffle(one - 1, other - 1, 1, 600);
  shuffle(one + 300, other + 300, -300, 600);
}

int main(int argc, char **argv) {
  for (int low = 1; low < 30000000; low *= 70) shuffle(vector(low, 4096), vector(low, 4096), low, 4096);
  if (argc > 1) return 0;

  // Small and large blocks, side by side; the last bounds leave pointers inside their own arrays.
  const int bounds[] = {1, 100, 1850, -3, -20}, sizes[] = {23, 251, 1023, 4096, 60001};
  for (int b = 0; b < 5; b++)
    for (int s = 0; s < 5; s++) {
      double *first = vector(bounds[b], sizes[s]), *second = vector(bounds[b], sizes[s]);
      shuffle(second, first, bounds[b], sizes[s]);
      shuffle(first, second, bounds[b], sizes[s]);
    }
  static double one[600], other[600];
  shuffle(one - 1, other - 1, 1, 600);
  shuffle(one - 1850, other - 1850, 1850, 600);
  shuffle(one - 600, other - 600, 600, 600);
  on_the_stack();
  // The end of one of these is the start of the other.
  shuffle(one + 600, other + 600, -600, 600);
  shuffle(other + 600, one + 600, -600, 600);
}
