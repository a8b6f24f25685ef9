#include "digest.h"
#include "slab.h"

enum { STRIP = 128 };

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  double(*u)[n] = calloc(s.rows + 2, sizeof *u);
  for (int i = 1; i <= s.rows; i++)
    for (int j = 0; j < n; j++) u[i][j] = pattern(s.first + i - 1, j);
  const int first = s.above == MPI_PROC_NULL ? 2 : 1, last = s.below == MPI_PROC_NULL ? s.rows - 1 : s.rows;

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    MPI_Sendrecv(u[1], n, MPI_DOUBLE, s.above, 0, u[s.rows + 1], n, MPI_DOUBLE, s.below, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    for (int from = 1; from < n - 1; from += STRIP) {
      const int to = smaller(from + STRIP, n - 1);
      MPI_Recv(&u[0][from], to - from, MPI_DOUBLE, s.above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int i = first; i <= last; i++)
        for (int j = from; j < to; j++)
          u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      MPI_Send(&u[s.rows][from], to - from, MPI_DOUBLE, s.below, 1, MPI_COMM_WORLD);
    }
  }

  unsigned long digest = 0;
  for (int i = 1; i <= s.rows; i++)
    for (int j = 0; j < n; j++) digest += mix(bits_of(u[i][j]), s.first + i - 1, j);
  MPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
  finish(s, start, s.rank == 0 ? fold(digest) : 0);
  free(u);
}
