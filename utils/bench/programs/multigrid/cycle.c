#include "level.h"

#include <stdlib.h>

Level *make_level(int nx, int ny, int nz, double h) {
  const size_t cells = (size_t)(nx + 2) * (ny + 2) * (nz + 2);
  Level *level = malloc(sizeof *level);
  *level = (Level){.nx = nx, .ny = ny, .nz = nz, .h = h};
  level->u = calloc(cells, sizeof(double));
  level->f = calloc(cells, sizeof(double));
  level->r = calloc(cells, sizeof(double));
  return level;
}

Level *make_hierarchy(int n) {
  Level *level = make_level(n, n, n, 1.0 / n);
  if (n % 2 == 0 && n > 4) level->coarser = make_hierarchy(n / 2);
  return level;
}

void free_hierarchy(Level *level) {
  if (level->coarser) free_hierarchy(level->coarser);
  free(level->u);
  free(level->f);
  free(level->r);
  free(level);
}

static void smooth(Level *level, int sweeps) {
  for (int half = 0; half < 2 * sweeps; half++) {
    relax(level, half % 2);
    fill_ghosts(level);
  }
}

void v_cycle(Level *level) {
  if (!level->coarser) {
    smooth(level, COARSEST_SWEEPS);
    return;
  }
  smooth(level, SWEEPS);
  compute_residual(level);
  restrict_residual(level, level->coarser);
  clear_solution(level->coarser);
  v_cycle(level->coarser);
  add_correction(level, level->coarser);
  fill_ghosts(level);
  smooth(level, SWEEPS);
}
