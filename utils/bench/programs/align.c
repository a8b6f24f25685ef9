// Global alignment of two sequences, by the whole table of scores. Each step has another penalty for gaps.
#include "digest.h"

static inline int larger(int a, int b) { return a > b ? a : b; }

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  char *a = malloc(n), *b = malloc(n);
  for (int k = 0; k < n; k++) a[k] = letter(0, k), b[k] = letter(1, k);
  int(*score)[n + 1] = malloc((n + 1) * sizeof *score);
#pragma hpdl independent
  for (int i = 0; i <= n; i++)
    for (int j = 0; j <= n; j++) score[i][j] = -(i + j);

  const double start = now();
  for (int gap = 1; gap <= steps; gap++) {
#pragma hpdl ordered
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= n; j++)
        score[i][j] = larger(score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1),
                             larger(score[i - 1][j], score[i][j - 1]) - gap);
  }

  unsigned long digest = 0;
#pragma hpdl independent
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) digest += mix(score[i][j], i, j);
  report(start, fold(digest));
  free(score);
  free(a);
  free(b);
}
