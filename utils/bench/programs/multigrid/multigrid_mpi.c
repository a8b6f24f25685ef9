// Each rank has a slab of every fine grid, and all of the coarse ones. A slab starts at an even plane, so
// that its colours and its parents are its own.
#include "../slab.h"
#include "level.h"

static int plane_of(const Level *level) { return (level->ny + 2) * (level->nz + 2); }

static void exchange_ghosts(Slab s, Level *level) {
  MPI_Request halo[4];
  fill_ghosts(level);
  s.rows = level->nx;
  start_halo(s, level->u, plane_of(level), halo);
  MPI_Waitall(4, halo, MPI_STATUSES_IGNORE);
}

static void smooth(Slab s, Level *level) {
  for (int half = 0; half < 2 * SWEEPS; half++) {
    relax(level, half % 2);
    exchange_ghosts(s, level);
  }
}

// `s` is this rank's part of `whole`, the finest of the grids that all ranks have.
static void cycle(Slab s, Level *level, Level *whole) {
  Level part = *whole;
  part.nx = s.rows;
  part.u += (long)s.first * plane_of(whole);
  part.f += (long)s.first * plane_of(whole);
  Level *coarse = level->coarser ? level->coarser : &part;

  smooth(s, level);
  compute_residual(level);
  restrict_residual(level, coarse);
  if (level->coarser) {
    clear_solution(coarse);
    cycle(s, coarse, whole);
  } else {
    gather_rows(s, whole->f + plane_of(whole), whole->nx, plane_of(whole));
    clear_solution(whole);
    v_cycle(whole);
  }
  add_correction(level, coarse);
  exchange_ghosts(s, level);
  smooth(s, level);
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  Slab s = start_slab(n);
  if (n % 2 != 0 || n <= 4) {
    fprintf(stderr, "the baseline needs an even size of 6 or more\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  int m = n / 2;
  while (m % 2 == 0 && m > 16 && m >= 4 * s.ranks) m /= 2;
  s.first = first_row(m, s.rank, s.ranks);
  s.rows = first_row(m, s.rank + 1, s.ranks) - s.first;

  Level *whole = make_hierarchy(m), *finest = make_level(2 * s.rows, 2 * m, 2 * m, 0.5 / m);
  for (int size = 4 * m; size <= n; size *= 2) {
    Level *finer = make_level(size / m * s.rows, size, size, 1.0 / size);
    finer->coarser = finest;
    finest = finer;
  }
  set_source(finest, n / m * s.first);
  clear_solution(finest);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) cycle(s, finest, whole);
  finish(s, start, weighted_squares(finest, n / m * s.first));
  free_hierarchy(finest);
  free_hierarchy(whole);
}
