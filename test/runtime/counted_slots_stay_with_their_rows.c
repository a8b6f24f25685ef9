// RUN: %compare %s --ranks 2,3,5
// EACH: lists checked records compressed downwards sometimes
// MAX-BYTES: 1.2e6
// The lists take over 1 MB, so to merge them from all ranks in every step would take far more.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 4099, STEPS = 4 };
struct Pair {
  int other;
  double weight;
};

static int tries(int i, int step) {
  int count = 0;
  for (unsigned k = i * 7 + step + 2; k != 1 && count < 67; count++) k = k % 2 ? 3 * k + 1 : k / 2;
  return count;
}

int main(int argc, char **argv) {
  const char *way = argv[argc - 1];
  const int most = 65 + argc, packed = !strcmp(way, "compressed");
  int *list = calloc(N * most, sizeof *list), *count = calloc(N, sizeof *count), *start = calloc(N + 1, sizeof *start);
  struct Pair *pairs = calloc(N * most, sizeof *pairs);
  for (int i = 0; i < N; i++) start[i + 1] = start[i] + (packed ? 40 + i % 28 : most);

  for (int step = 0; step < STEPS; step++) {
    if (!strcmp(way, "lists")) {
#pragma hpdl independent
      for (int i = 0; i < N; i++) {
        int *mine = &list[i * most], found = 0;
        for (int j = tries(i, step); j > 0; j--)
          if ((i + j) % 5) mine[found++] = j * step;
      }
    } else if (!strcmp(way, "checked")) {
#pragma hpdl independent
      for (int i = 0; i < N; i++) {
        count[i] = 0;
        for (int j = tries(i, step); j > 0; j--) {
          assert(count[i] < most);
          list[i * most + count[i]++] = j + step;
        }
      }
    } else if (!strcmp(way, "records")) {
#pragma hpdl independent
      for (int i = 0; i < N; i++)
        for (int j = tries(i, step), found = 0; j > 0; j--)
          if (j % 3) pairs[i * most + found].other = j, pairs[i * most + found++].weight = step;
    } else if (packed) {
#pragma hpdl independent
      for (int i = 0; i < N; i++)
        for (int j = tries(i, step), at = start[i]; j > 0; j--)
          if (j % 2) list[at++] = j + step;
    } else if (!strcmp(way, "downwards")) {
#pragma hpdl independent
      for (int i = N - 1; i >= 0; i--)
        for (int j = tries(i, step), found = 0; j > 0; j--)
          if (j % 7) list[i * most + found++] = j + step;
    } else {
#pragma hpdl independent
      for (int i = 0; i < N; i++)
        for (int j = tries(i, step), found = 0; j > 0; j--)
          if (i > N / 3 && j % 7) list[i * most + found++] = j + step;
    }
  }

  long sum = 0;
  const int compact = !strcmp(way, "records"), length = start[N];
#pragma hpdl independent
  for (int k = 0; k < length; k++) sum += (compact ? pairs[k].other + (long)pairs[k].weight : list[k]) * (k % 101 + 1);
  printf("%ld\n", sum);
}
