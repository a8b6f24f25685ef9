// The program itself uses all but a few thousand of the mappings that the kernel allows, so that there is no
// room to protect every row.
// RUN: %compare %s --ranks 2
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { rows = 2500, columns = 6 * 512 };

static double sum(double **u) {
  double total = 0;
  for (int i = 0; i < rows; i++) total += u[i][columns / 2];
  return total;
}
static double (*volatile unseen)(double **) = sum;

int main(void) {
  long limit = 0;
  FILE *file = fopen("/proc/sys/vm/max_map_count", "r");
  if (file != NULL && fscanf(file, "%ld", &limit) == 1 && limit < 2000000) {
    char *pages = mmap(NULL, limit << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (long k = 0; k < limit - 4000; k += 2) mprotect(pages + (k << 16), 1, PROT_READ);
  }
  double **u = malloc(rows * sizeof *u), **mask = malloc(rows * sizeof *mask);
  for (int i = 0; i < rows; i++) {
    u[i] = malloc(columns * sizeof **u);
    mask[i] = malloc(columns * sizeof **mask);
  }
  for (int step = 0; step < 2; step++) {
#pragma hpdl independent
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) u[i][j] = i + j * step;
    printf("%g\n", unseen(u));
  }
}
