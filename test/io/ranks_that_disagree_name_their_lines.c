// RUN: %hpdlc -Werror %s -o %t
// RUN: not %mpirun -np 3 %t loops 2>&1 | FileCheck %s --check-prefixes CHECK,LOOPS
// RUN: not %mpirun -np 2 %t end 2>&1 | FileCheck %s --check-prefixes CHECK,END
// RUN: %mpirun -np 3 %t slow | FileCheck %s --check-prefix SLOW
// CHECK: hpdl: the ranks took different paths
// END-SAME: the end of the program
// SLOW: sum 45
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  const char how = argv[argc - 1][0], *rank = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
  const int odd = atoi(rank) % 2;
  long sum = 0;
  if (odd && how == 'e') return 0;
  if (odd && how == 's') sleep(1);
  if (odd && how == 'l') {
    // LOOPS-DAG: their_lines.c:[[@LINE+1]]
#pragma hpdl independent
    for (int i = 0; i < 10; i++) sum += 2 * i;
  } else {
    // LOOPS-DAG: their_lines.c:[[@LINE+1]]
#pragma hpdl independent
    for (int i = 0; i < 10; i++) sum += i;
  }
  printf("sum %ld\n", sum);
  return 0;
}
