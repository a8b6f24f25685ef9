// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc --hpdl-check %s -lm -o %t && %t
#include <math.h>
#include <stddef.h>
#include <stdio.h>

enum { N = 300 };
static double v[N], grid[N][8];
static struct { long weight; int open; } items[N];

static double distance(int k) { return fabs(v[k] - 40.25); }

static int first_open_peak(void) {
  int best = -1;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (items[i].open && (best < 0 || v[i] > v[best])) best = i;
  return best;
}

int main(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    v[i] = i * 37 % 101;
    items[i].weight = 0x7000000000000000 + i * 53 % 127, items[i].open = i % 50 > 2;
    for (int j = 0; j < 8; j++) grid[i][j] = (i * 7 + j * 29) % 211 - 150;
  }
  int top = 0, nearest = N - 1, pivot = 3, row = 0, column = 0;
  size_t heaviest = 0;
#pragma hpdl independent
  for (int i = 1; i < N; i++) {
    if (v[i] > v[top]) top = i;
    heaviest = items[heaviest].weight < items[i].weight ? i : heaviest;
  }
#pragma hpdl independent schedule(cyclic, 11)
  for (int i = N - 1; i >= 0; i--)
    if (distance(i) < distance(nearest)) nearest = i;
#pragma hpdl independent schedule(dynamic, 20)
  for (int i = pivot + 1; i < N; i++)
    if (fabs(grid[i][3]) > fabs(grid[pivot][3])) pivot = i;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 8; j++)
      if (grid[i][j] > grid[row][column]) row = i, column = j;
  printf("%d %zu %d %d %d %d %d\n", top, heaviest, nearest, pivot, row, column, first_open_peak());

  for (int i = 0; i < N; i++) v[i] = -INFINITY;
  printf("%d\n", first_open_peak());
  // Where a rank starts, a NaN would hide what follows it.
  v[103] = v[153] = NAN, v[170] = 1;
  printf("%d\n", first_open_peak());
}
