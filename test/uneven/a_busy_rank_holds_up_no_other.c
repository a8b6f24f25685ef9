// Iteration 0 ends only when all the others have run. So rank 0 must hand out tickets in the middle of it.
// RUN: %hpdlc %s -o %t
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: env HPDL_PROFILE=%t.json %mpirun -np 2 %t | FileCheck %s
// RUN: tr -d ' \n' < %t.json | FileCheck %s --check-prefix=PROFILE
// CHECK: 780
// PROFILE: "iterations":[1,39]
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int sum = 0;
#pragma hpdl independent schedule(dynamic)
  for (int i = 0; i < 40; i++) {
    sum += i;
    if (i == 39) fclose(fopen("last", "w"));
    while (i == 0 && access("last", F_OK) != 0) usleep(1000);
  }
  printf("%d\n", sum);
  return 0;
}
