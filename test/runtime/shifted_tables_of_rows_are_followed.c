// Each table of rows is shifted, so that its pointer lies in the table that was allocated before it.
// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
#include <stdio.h>
#include <stdlib.h>

enum { Columns = 40 };

static long **matrix(int low, int rows) {
  long **table = (long **)malloc(rows * sizeof *table) - low, *cells = calloc(rows * Columns, sizeof *cells);
  for (int i = 0; i < rows; i++) table[low + i] = cells + i * Columns;
  return table;
}

static void run(int low, int rows) {
  long **a = matrix(low, rows), **b = matrix(low, rows), **c = matrix(low, rows), sum = 0;
  int *place = malloc(rows * sizeof *place);
  for (int i = 0; i < rows; i++) place[i] = low + i * 7 % rows;
#pragma hpdl independent
  for (int i = low; i < low + rows; i++)
    for (int j = 0; j < Columns; j++) b[i][j] = i * j + 1;
  // One entry of the table, and then entries that data picks.
#pragma hpdl independent
  for (int i = low; i < low + rows; i++)
    for (int j = 0; j < Columns; j++) a[i][j] = b[low][j] + i;
#pragma hpdl independent
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < Columns; j++) c[place[i]][j] = b[low + (place[i] ^ 5) % rows][j];
  for (int i = low; i < low + rows; i++) sum += (a[i][3] + 5 * c[i][7]) * i;
  printf("%ld\n", sum);
}

int main(void) {
  run(1, 128);
  run(100, 129);
  run(20, 64);
}
