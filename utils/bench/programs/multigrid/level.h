// One grid of a multigrid solver for Poisson's equation. Values lie at the centres of cells, which count
// from 1. A layer of ghost cells makes the solution 0 on the walls.
#pragma once

typedef struct Level {
  int nx, ny, nz;
  double h;
  double *u, *f, *r;
  struct Level *coarser;
} Level;

#define AT(level, i, j, k) (((long)(i) * ((level)->ny + 2) + (j)) * ((level)->nz + 2) + (k))

Level *make_level(int nx, int ny, int nz, double h);
// A cube, with all the coarser grids under it.
Level *make_hierarchy(int n);
void free_hierarchy(Level *level);
void v_cycle(Level *level);

enum { SWEEPS = 2, COARSEST_SWEEPS = 20 };

// `first` is the number of planes that lie before this grid.
void set_source(Level *level, int first);
double weighted_squares(const Level *level, int first);
void clear_solution(Level *level);
void fill_ghosts(Level *level);
// Half a sweep of red-black Gauss-Seidel.
void relax(Level *level, int colour);
void compute_residual(Level *level);
void restrict_residual(const Level *fine, Level *coarse);
void add_correction(Level *fine, const Level *coarse);
