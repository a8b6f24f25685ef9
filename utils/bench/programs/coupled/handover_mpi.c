// The same with an intercommunicator. Start it as `mpirun -np M handover_mpi ... : -np N handover_mpi ...`.
#include "../bench.h"

#include <mpi.h>

static int first(int n, int rank, int ranks) { return (int)((long)n * rank / ranks); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  int *program = NULL, found = 0, rank = 0, ranks = 0, all = 0;
  MPI_Comm own, both;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &program, &found);
  const int sends = *program == 0;
  MPI_Comm_split(MPI_COMM_WORLD, sends, 0, &own);
  MPI_Comm_size(MPI_COMM_WORLD, &all);
  MPI_Comm_size(own, &ranks);
  MPI_Comm_rank(own, &rank);
  MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, sends ? ranks : 0, 0, &both);

  // The sender has `count` rows, and the receiver that many columns.
  const int peers = all - ranks, from = first(n, rank, ranks), count = first(n, rank + 1, ranks) - from;
  double *u = malloc(sizeof *u * n * count);
  int ones[peers], zeros[peers];
  MPI_Datatype types[peers];
  for (int peer = 0; peer < peers; peer++) {
    const int start = first(n, peer, peers), width = first(n, peer + 1, peers) - start;
    const int sizes[][2] = {{n, count}, {count, n}}, parts[][2] = {{width, count}, {count, width}},
              starts[][2] = {{start, 0}, {0, start}};
    MPI_Type_create_subarray(2, sizes[sends], parts[sends], starts[sends], MPI_ORDER_C, MPI_DOUBLE,
                             &types[peer]);
    MPI_Type_commit(&types[peer]);
    ones[peer] = 1;
    zeros[peer] = 0;
  }
  for (int i = 0; sends && i < count; i++)
    for (int j = 0; j < n; j++) u[(long)i * n + j] = pattern(from + i, j);

  double sum = 0, total = 0, start = 0;
  for (int step = -1; step < steps; step++) {
    for (int i = 0; sends && step >= 0 && i < count; i++) u[(long)i * n + from + i] += 1;
    MPI_Alltoallw(sends ? u : NULL, sends ? ones : zeros, zeros, types, sends ? NULL : u,
                  sends ? zeros : ones, zeros, types, both);
    for (int j = 0; !sends && j < count; j++)
      sum += u[(long)(from + j) * count + j] + u[(long)(n - 1 - from - j) * count + j];
    if (step >= 0) continue;
    MPI_Barrier(MPI_COMM_WORLD);
    start = now();
  }
  MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (sends && rank == 0) report(start, total);
  MPI_Finalize();
}
