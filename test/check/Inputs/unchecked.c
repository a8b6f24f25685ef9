#include <stdlib.h>

void fill_unchecked(double *row, int count, double value) {
  for (int j = 0; j < count; j++) row[j] = value + j;
}

/* Stands for anything that the runtime does not make the same on every rank. */
int launcher_rank(void) {
  const char *rank = getenv("TEST_RANK");
  return rank ? atoi(rank) : 0;
}
