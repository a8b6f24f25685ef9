// Halos that are wide, lopsided, periodic, read in place, and longer than MPI sends at once.
// RUN: %compare --ranks 2,3,5 %s
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 131, COLUMNS = 2003 };

int main(void) {
  long(*u)[COLUMNS] = malloc(ROWS * sizeof *u), (*v)[COLUMNS] = malloc(ROWS * sizeof *v);
#pragma hpdl independent
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) u[i][j] = v[i][j] = i * 31 + j;
  for (int step = 0; step < 4; step++) {
    int i;
#pragma hpdl independent
    for (i = ROWS - 2; i >= 3; i--)
      for (int j = 0; j < COLUMNS; j++) v[i][j] = (u[i - 3][j] + 2 * u[i + 1][j]) % 1009;
#pragma hpdl independent
    for (int k = 0; k < ROWS; k++)
      for (int j = 0; j < COLUMNS; j++) u[k][j] = v[(k + 1) % ROWS][j] + i;
#pragma hpdl independent
    for (int k = 1; k < ROWS - 1; k++)
      for (int j = 1 + (k + step) % 2; j < COLUMNS - 1; j += 2)
        u[k][j] = u[k - 1][j] + u[k + 1][j] + u[k][j - 1];
    long sum = 0;
#pragma hpdl independent
    for (int k = 0; k < ROWS; k++)
      for (int j = 0; j < COLUMNS; j++) sum += u[k][j] * ((k + j) % 19);
    printf("%ld\n", sum);
  }
}
