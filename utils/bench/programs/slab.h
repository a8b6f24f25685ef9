// What the explicit-MPI baselines share: each rank holds a slab of consecutive rows.
#pragma once

#include "bench.h"

#include <mpi.h>

typedef struct {
  int rank, ranks;
  int above, below; // MPI_PROC_NULL at the ends.
  int first, rows;
} Slab;

static inline int first_row(int n, int rank, int ranks) { return (int)((long)n * rank / ranks); }

static inline Slab start_slab(int n) {
  Slab s;
  MPI_Init(NULL, NULL); // NOLINT(modernize-use-nullptr): this is C too.
  MPI_Comm_rank(MPI_COMM_WORLD, &s.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &s.ranks);
  s.above = s.rank > 0 ? s.rank - 1 : MPI_PROC_NULL;
  s.below = s.rank < s.ranks - 1 ? s.rank + 1 : MPI_PROC_NULL;
  s.first = first_row(n, s.rank, s.ranks);
  s.rows = first_row(n, s.rank + 1, s.ranks) - s.first;
  if (n < 3 * s.ranks) {
    fprintf(stderr, "the baselines need three rows for each rank\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  return s;
}

// Starts to fill the ghost rows 0 and rows + 1.
static inline void start_halo(Slab s, double *u, int width, MPI_Request requests[4]) {
  double *last = u + (long)s.rows * width;
  MPI_Irecv(u, width, MPI_DOUBLE, s.above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(last + width, width, MPI_DOUBLE, s.below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(u + width, width, MPI_DOUBLE, s.above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(last, width, MPI_DOUBLE, s.below, 0, MPI_COMM_WORLD, &requests[3]);
}

// Every rank has put its own rows in their place, and gets all the others.
static inline void gather_rows(Slab s, double *all, int n, int width) {
  int *counts = (int *)malloc(sizeof(int) * 2 * s.ranks), *offsets = counts + s.ranks;
  for (int r = 0; r < s.ranks; r++) {
    offsets[r] = first_row(n, r, s.ranks) * width;
    counts[r] = first_row(n, r + 1, s.ranks) * width - offsets[r];
  }
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, all, counts, offsets, MPI_DOUBLE, MPI_COMM_WORLD);
  free(counts);
}

static inline double total(double mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return mine;
}

static inline double weighted_sum(Slab s, const double *rows, int width) {
  double sum = 0;
  for (int i = 0; i < s.rows; i++)
    for (int j = 0; j < width; j++) sum += pattern(j, s.first + i) * rows[(long)i * width + j];
  return sum;
}

static inline double start_clock(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  return now();
}

static inline void finish(Slab s, double start, double my_checksum) {
  double checksum = total(my_checksum);
  if (s.rank == 0) report(start, checksum);
  MPI_Finalize();
}
