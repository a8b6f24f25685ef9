// RUN: %hpdlc %s -o %t
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | FileCheck %s
#include <stdio.h>

static double a[1000], b[1000];

int main(void) {
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: static, within iterations 500 to 1000
#pragma hpdl independent
  for (int i = 0; i < 1000; i++) a[i] = i;
  // CHECK-DAG: :[[@LINE+3]]: hpdl: rank 0: overlapped, iterations 0 to 499, of which 0 to 498 run first
  // CHECK-DAG: before: receives bytes 4000 to 4008 from rank 1
  // CHECK-DAG: before: sends bytes 4000 to 4008 to rank 0
#pragma hpdl independent
  for (int i = 1; i < 999; i++) b[i] = a[i - 1] + a[i + 1];
  printf("%g\n", b[7]);
}
