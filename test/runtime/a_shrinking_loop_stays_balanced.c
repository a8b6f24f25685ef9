// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc %s -o %t
// RUN: env HPDL_SHARE=always HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | grep 'c:23: hpdl: rank 1' | FileCheck %s
// Rank 1 has its first 50 rows until it is more than 3% above the mean.
// CHECK: iterations 48 to 98
// CHECK-NEXT: iterations 46 to 96
// CHECK-NEXT: iterations 47 to 94
// CHECK: iterations 3{{[45]}} to 70
#include <stdio.h>

enum { N = 100 };
static unsigned long a[N][N];

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i * 13 + j;

  // Each step leaves out two more rows.
  for (int k = 2; k <= 30; k += 2) {
    const unsigned long *pivot = a[k - 1];

#pragma hpdl independent
    for (int i = k; i < N; i++)
      for (int j = 0; j < N; j++) a[i][j] = 3 * a[i][j] + pivot[j];
  }
  printf("%lu %lu\n", a[40][7], a[N - 1][N - 1]);
}
