// RUN: %compare %s --ranks 3
#include <cstdio>
#include <cstdlib>

static long cells[60000];
static FILE *journal;

static void report() {
  long sum = 0;
  for (int i = 0; i <= 30001; i++) sum += cells[i];
  fprintf(journal, "sum %ld\n", sum);
}

int main() {
  journal = fopen("journal", "w");
  atexit(report);
#pragma hpdl independent schedule(cyclic)
  for (int i = 0; i < 60000; i++) {
    cells[i] = i;
    fprintf(journal, "%d ", i);
    if (i > 30000) exit(i % 100 + 3);
  }
}
