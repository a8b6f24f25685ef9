// RUN: %hpdlc -Werror %s -o %t
// RUN: echo abcdefgh | not %mpirun -np 2 %t 2>&1 | FileCheck %s
#include <stdio.h>

int main(void) {
  int (*volatile unseen)(void) = getchar;
  int letters[4] = {getchar()};
  // CHECK: refused.c:[[@LINE+1]]: hpdl: an iteration or a thread uses input that only rank 0 can reach
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 4; i++) letters[i] = unseen();
  return letters[3] != 'e';
}
