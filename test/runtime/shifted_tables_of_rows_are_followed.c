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

// The pointer to each row lies in a later row, or just past one.
static void short_rows(int rows, int shift) {
  long **a = malloc(rows * sizeof *a), sum = 0;
  for (int i = 0; i < rows; i++) a[i] = (long *)calloc(1, sizeof(long)) + shift;
#pragma hpdl independent
  for (int i = 0; i < rows; i++)
    if (i % 3) a[i][-shift] = i;
  for (int i = 0; i < rows; i++) sum += a[i][-shift] * i;
  printf("%ld\n", sum);
}

// One of the pointers lies in the array that the loops name, and its own array is not known to the runtime.
static void on_the_stack(void) {
  long before[400], named[400], after[400], *x = before - 1, *y = after - 1, sum = 0;
  for (int i = 1; i <= 400; i++) x[i] = y[i] = 0;
#pragma hpdl independent
  for (int i = 0; i < 400; i++) named[i] = i;
#pragma hpdl independent
  for (int i = 1; i <= 400; i++)
    if (named[i - 1] % 3) x[i] = i;
#pragma hpdl independent
  for (int i = 1; i <= 400; i++)
    if (named[i - 1] % 3) y[i] = i;
  long *first_end = before + 400, *second_end = after + 400;
#pragma hpdl independent
  for (int i = -400; i < 0; i++)
    if (named[i + 400] % 5) first_end[i] += 7;
#pragma hpdl independent
  for (int i = -400; i < 0; i++)
    if (named[i + 400] % 5) second_end[i] += 7;
  for (int i = 1; i <= 400; i++) sum += x[i] + 3 * y[i];
  printf("%ld\n", sum);
}

int main(void) {
  short_rows(300, 50);
  short_rows(300, 49);
  on_the_stack();
  run(1, 128);
  run(100, 129);
  run(20, 64);
  // With these sizes, a pointer is just past the end of the table before.
  run(1, 7);
  run(1, 15);
}
