// A later iteration sets errno to what it was before the loop, by a call or by its name.
// RUN: %compare %s --ranks 3
// FLAGS: -lm
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 700 };
static double y[N], grid[30][30];

int main(void) {
  errno = ERANGE;
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = log(i == 10 ? -1 : i == 600 ? 0 : 1);
  printf("%d\n", errno);

  errno = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    if (i == 600) errno = 0;
    y[i] = sqrt(i - 100.0);
  }
  printf("%d\n", errno);

  errno = ERANGE;
#pragma hpdl tasks
  {
#pragma hpdl task
    errno = EDOM;
#pragma hpdl task
    errno = 0;
#pragma hpdl task
    errno = ERANGE;
  }
  printf("%d\n", errno);

  // The later iteration is in a column of an earlier rank.
#pragma hpdl decompose grid(*, block)
#pragma hpdl independent collapse(2)
  for (int i = 0; i < 30; i++)
    for (int j = 0; j < 30; j++) grid[i][j] = log(i == 3 && j == 29 ? 0 : i == 9 && j == 0 ? -1 : 1);
  printf("%d\n", errno);
}
