// The first two loops keep sums beside their temporaries. The last clears all that it adds to, and is shared.
// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc %s -o %t && env HPDL_PROFILE=%t.json %mpirun -np 2 %t
// RUN: %python -c "import json, sys; print(*(s['iterations'] for s in json.load(open(sys.argv[1]))['sites'] \
// RUN:   if s['kind'] == 'independent'))" %t.json | FileCheck %s
// SHARED: no
// CHECK: [50, 50]
#include <stdio.h>

int main(void) {
  long work[8] = {0};
#pragma hpdl independent
  for (int i = 0; i < 61; i++) {
    for (int k = 0; k < 7; k++) work[k] = i + k;
    work[7] += work[2];
  }
  printf("%ld %ld\n", work[0], work[7]);

#pragma hpdl independent
  for (int i = 0; i < 61; i++) {
    for (int k = 0; k < 4; k++) work[k] = i * k;
    for (int k = 4; k < 8; k++) work[k] = (work[k] + work[k - 4]) % 1009;
  }
  printf("%ld %ld\n", work[1], work[6]);

#pragma hpdl independent
  for (int i = 0; i < 100; i++) {
    for (int k = 0; k < 8; k++) work[k] = k;
    for (int k = 1; k < 8; k++) work[k] += i;
    for (int k = 0; k < 4; k++) work[k] = work[k] % 7;
    work[0] += work[3];
  }
  printf("%ld %ld\n", work[0], work[7]);
}
