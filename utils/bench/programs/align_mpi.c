#include "digest.h"
#include "slab.h"

enum { STRIP = 1000 };

static inline int larger(int a, int b) { return a > b ? a : b; }

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  char *a = malloc(s.rows), *b = malloc(n);
  for (int k = 0; k < s.rows; k++) a[k] = letter(0, s.first + k);
  for (int k = 0; k < n; k++) b[k] = letter(1, k);
  int(*score)[n + 1] = malloc((s.rows + 1) * sizeof *score);
  for (int i = 0; i <= s.rows; i++)
    for (int j = 0; j <= n; j++) score[i][j] = -(s.first + i + j);

  const double start = start_clock();
  for (int gap = 1; gap <= steps; gap++)
    for (int from = 1; from <= n; from += STRIP) {
      const int to = smaller(from + STRIP, n + 1);
      MPI_Recv(&score[0][from], to - from, MPI_INT, s.above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int i = 1; i <= s.rows; i++)
        for (int j = from; j < to; j++)
          score[i][j] = larger(score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1),
                               larger(score[i - 1][j], score[i][j - 1]) - gap);
      MPI_Send(&score[s.rows][from], to - from, MPI_INT, s.below, 0, MPI_COMM_WORLD);
    }

  unsigned long digest = 0;
  for (int i = 1; i <= s.rows; i++)
    for (int j = 1; j <= n; j++) digest += mix(score[i][j], s.first + i, j);
  MPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
  finish(s, start, s.rank == 0 ? fold(digest) : 0);
  free(score);
  free(a);
  free(b);
}
