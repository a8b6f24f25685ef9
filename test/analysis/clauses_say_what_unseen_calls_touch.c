// RUN: %compare %s --ranks 2,3,7
// ALSO: Inputs/elsewhere.c
// MAX-BYTES: 1e5
#include <stdio.h>
#include <stdlib.h>

void smooth_row(int n, const long *above, const long *below, long *out);
void count_odd(int n, const long *row, int *count);
void add_to(long *total, long value);
void read_size(int *size);
void keep_place(int *place);
void set_kept(void);
extern int *kept;

int main(void) {
  int n = 257, count, size = 0;
  long (*in)[n] = malloc(n * sizeof *in), *out = calloc(n * n, sizeof *out), *work = malloc(n * sizeof *work), total = 9;
#pragma hpdl decompose in(block, *), out[n][n](block, *)
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) in[i][j] = i * j % 19;
#pragma hpdl independent reads(in[i - 1:3][:]) writes(out[i * n:n])
  for (int i = 1; i < n - 1; i++) smooth_row(n, in[i - 1], in[i + 1], out + i * n);
#pragma hpdl independent reads(out[i * n:n], in[i]) writes(count, work[0:n]) private(count, work) reduction(+ : total)
  for (int i = 0; i < n; i++) {
    smooth_row(n, in[i], out + i * n, work);
    count_odd(n, work, &count);
    add_to(&total, i * count);
  }
  printf("%ld\n", total);
  free(in);
  free(out);
#pragma hpdl single writes(size)
  read_size(&size);
#pragma hpdl independent
  for (int i = 0; i < size; i++) total += i;
  printf("%d %ld\n", size, total);
  // The calls change subscripts that the iteration has just set.
  long cells[40] = {0};
#pragma hpdl independent reads() writes(size)
  for (int i = 0; i < 20; i++) {
    size = 0;
    read_size(&size);
    cells[i + size] = i;
  }
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 20; i++) {
    int shift;
    keep_place(&shift);
    shift = 0;
    set_kept();
    cells[i + shift] += 100;
  }
#pragma hpdl independent reads() writes() private(kept)
  for (int i = 0; i < 20; i++) {
    int shift = 0;
    kept = &shift;
    set_kept();
    cells[i + shift] += 1000;
  }
  size = 0;
#pragma hpdl independent reads() writes() private(size)
  for (int i = 0; i < 20; i++) {
    read_size(&size);
    cells[i + size] += 10000;
  }
  for (int i = 0; i < 40; i++) printf("%ld\n", cells[i]);
  return 0;
}
