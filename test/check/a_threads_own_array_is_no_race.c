// RUN: %hpdlc --hpdl-openmp --hpdl-check %s -o %t && %t 2>&1 | FileCheck %s --implicit-check-not=hpdl
// CHECK: 190
#include <stdio.h>

static long seen[20];
#pragma omp threadprivate(seen)

int main(void) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 20; i++) {
    seen[i] = i;
    sum += seen[i] + seen[0];
  }
  printf("%ld\n", sum);
}
