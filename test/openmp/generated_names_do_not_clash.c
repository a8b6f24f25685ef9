// RUN: %compare --ranks 2 %s
// OPENMP: yes
// The chunk of a schedule and the size of a hidden array each get a numbered name.
#include <stdio.h>

static int first[500], second[500];
static void mark(int i) { first[i] += i, second[i] += 2 * i; }
static void print(void) { printf("%d %d\n", first[499], second[7]); }

int main(void) {
  const int first = 3, second = 5;
#pragma omp parallel for schedule(static, first)
  for (int i = 0; i < 500; i++) mark(i);
#pragma omp parallel for schedule(static, second)
  for (int i = 0; i < 500; i++) mark(i);
  print();
}
