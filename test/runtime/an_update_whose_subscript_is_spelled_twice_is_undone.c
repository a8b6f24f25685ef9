// The analysis does not follow `j ^ 1`, so it cannot see that the read and the write are of one element.
// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
// SHARED: no
#include <stdio.h>

typedef struct {
  int count, sum;
} Bin;

static Bin with(Bin bin, int value) { return (Bin){bin.count + 1, bin.sum + value}; }

int main(void) {
  static Bin bins[50];
  static unsigned keys[40][8];
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 8; j++) keys[i][j] = i * 7 + j * j;
#pragma hpdl independent
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 8; j++) bins[keys[i][j ^ 1] % 50] = with(bins[keys[i][j ^ 1] % 50], i);
  for (int k = 0; k < 50; k++) printf("%d %d\n", bins[k].count, bins[k].sum);

  Bin *table[25], **rows = table;
  for (int k = 0; k < 25; k++) rows[k] = bins + 2 * k;
#pragma hpdl independent
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 8; j++) rows[keys[i][j ^ 1] % 25][1] = with(rows[keys[i][j ^ 1] % 25][1], i);
  for (int k = 0; k < 50; k++) printf("%d %d\n", bins[k].count, bins[k].sum);
}
