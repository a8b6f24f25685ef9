// In the second step, one iteration writes far from its own row, where no other does.
// RUN: %compare %s --ranks 2,3,5
// EACH: plain printing exiting same
// RUN: %hpdlc %s -o %t
// RUN: env HPDL_PRINT_PLANS=1 HPDL_SHARE=always %mpirun -np 2 %t plain 2>&1 | grep 'rank 0: serial' | FileCheck %s
// CHECK: [WrongGuess]
// CHECK-NOT: serial
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1003, MOST = 33 };
static int *list;

static int slot(int i, int step) {
  int at = 0;
  for (int k = i + step; k % 11 != 0; k += 3) at++;
  // The last slots of the rows are otherwise unused.
  while (i == 7 && step % 2 == 1 && at != (N - 12) * MOST - step) at++;
  return at;
}

static void report(void) { printf("at the end: %d\n", list[(N - 5) * MOST - 1]); }

int main(int argc, char **argv) {
  const char *way = argv[argc - 1];
  const int same = !strcmp(way, "same"), exiting = !strcmp(way, "exiting");
  int *count = calloc(N, sizeof *count);
  int *a = list = malloc(N * MOST * sizeof *list);
  atexit(report);
#pragma hpdl independent
  for (int k = 0; k < N * MOST; k++) a[k] = 5;

  for (int step = 0; step < 4; step++) {
    if (same || !strcmp(way, "plain")) {
      // A zero is what a rank holds in the pages of another.
#pragma hpdl independent
      for (int i = 0; i < N; i++) a[i * MOST + slot(i, step)] = same ? 0 : i + step, count[i] += i;
    } else {
#pragma hpdl independent
      for (int i = 0; i < N; i++) {
        a[i * MOST + slot(i, step)] = i + step;
        if (i % 400 == 3) printf("%d %d\n", step, i);
        if (exiting && step == 1 && i == 9) exit(0);
      }
    }
    long sum = 0;
#pragma hpdl independent
    for (int k = 0; k < N * MOST; k++) sum += a[k] * (k % 101 + 1L) + count[k / MOST];
    printf("%ld\n", sum);
  }
}
