/*
// FLAGS: -std=c89 -O2 -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -Wno-unknown-pragmas
// RUN: %compare %s --ranks 3
// RUN: %hpdlc -std=c89 --hpdl-emit %s > %t.c
// RUN: clang -std=c89 -c %t.c -o %t.o -I %root/runtime/include -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror
*/
#include <stdio.h>

#define begin 1
#define end 9
#define shared 2

static double later(int i);

int main(void) {
  double u[10][10], (v)[10][10] = {{0}}, sum = 0, last;
#pragma hpdl decompose u(block, *), v(block, *)
  int i, j, marked = 0;

#pragma hpdl independent collapse(2)
  for (i = 0; i < 10; i++)
    for (j = 0; j < 10; j++) u[i][j] = later(i) * j;
#pragma hpdl independent
  for (i = begin; i < end; i++)
    for (j = begin; j < end; j++) {
      last = u[i - 1][j] + u[i + 1][j];
      v[i][j] = last * shared;
      sum += v[i][j];
      if (i == 4) marked = j;
    }
  {
    double corner = v[8][8];
    double other = u[1][1];
    while (v[i][1] > corner) i--;
#pragma hpdl single
    printf("%g %g %g %g %d\n", corner, other, sum, last, marked);
  }
  return 0;
}

static double weights[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
static int offset = 3;
static double later(int i) { return weights[i] + weights[offset]; }
