// The first update looks like a reduction until the second has turned out to be a write.
// RUN: %compare --ranks 3 %s
#include <stdio.h>

enum { N = 60 };
static long grid[N][N];

int main(void) {
#pragma hpdl ordered
  for (int i = 0; i < N; i++) {
    grid[i][0] += 5;
    for (int j = 2; j < N; j++) grid[i][j] += i * j;
  }
  long sum = 0;
  for (int i = 0; i < N; i++) sum += grid[i][0] * i + grid[i][N - 1];
  printf("%ld\n", sum);
}
