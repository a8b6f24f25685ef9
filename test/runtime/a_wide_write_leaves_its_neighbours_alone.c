// Data picks the subscripts, so a write covers the whole allocation, in which the loop also changes other things.
// RUN: %compare %s --ranks 2,3
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000 };

static void show(const long *pool) {
  unsigned long digest = 0;
  for (int i = 0; i < 2 * N; i++) digest = digest * 31 + pool[i];
  printf("%lu\n", digest);
}

int main(void) {
  long *pool = calloc(2 * N, sizeof *pool), *sum = pool + N, *marks = pool + N + 10, *work = pool + N + 100;
  int *place = malloc(N * sizeof *place);
  for (int i = 0; i < N; i++) place[i] = i * 7 % N;
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    pool[place[i]] = i;
    *sum += i;
  }
  show(pool);
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    pool[place[i] / 2] += i;
    marks[place[i] % 5] = 1;
  }
  show(pool);
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    work[0] = i == N - 1 ? 0 : i;
    pool[place[i] / 2] += work[0];
  }
  show(pool);
}
