#include "../bench.h"
#include "level.h"

void set_source(Level *level, int first) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 1; i <= level->nx; i++)
    for (int j = 1; j <= level->ny; j++)
      for (int k = 1; k <= level->nz; k++) level->f[AT(level, i, j, k)] = pattern(first + i + 3 * k, j);
}

double weighted_squares(const Level *level, int first) {
  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (int i = 1; i <= level->nx; i++)
    for (int j = 1; j <= level->ny; j++)
      for (int k = 1; k <= level->nz; k++) {
        const double u = level->u[AT(level, i, j, k)];
        sum += pattern(j + k, first + i) * u * u;
      }
  return sum;
}

void clear_solution(Level *level) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i <= level->nx + 1; i++)
    for (int j = 0; j <= level->ny + 1; j++)
      for (int k = 0; k <= level->nz + 1; k++) level->u[AT(level, i, j, k)] = 0;
}

void fill_ghosts(Level *level) {
  const int nx = level->nx, ny = level->ny, nz = level->nz;
  double *u = level->u;
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 1; i <= nx; i++) {
    for (int j = 1; j <= ny; j++) {
      u[AT(level, i, j, 0)] = -u[AT(level, i, j, 1)];
      u[AT(level, i, j, nz + 1)] = -u[AT(level, i, j, nz)];
    }
    for (int k = 0; k <= nz + 1; k++) {
      u[AT(level, i, 0, k)] = -u[AT(level, i, 1, k)];
      u[AT(level, i, ny + 1, k)] = -u[AT(level, i, ny, k)];
    }
  }
#pragma hpdl independent
#pragma omp parallel for
  for (int j = 0; j <= ny + 1; j++)
    for (int k = 0; k <= nz + 1; k++) {
      u[AT(level, 0, j, k)] = -u[AT(level, 1, j, k)];
      u[AT(level, nx + 1, j, k)] = -u[AT(level, nx, j, k)];
    }
}

static double neighbours(const Level *level, int i, int j, int k) {
  const double *u = level->u;
  return u[AT(level, i - 1, j, k)] + u[AT(level, i + 1, j, k)] + u[AT(level, i, j - 1, k)] +
         u[AT(level, i, j + 1, k)] + u[AT(level, i, j, k - 1)] + u[AT(level, i, j, k + 1)];
}

void relax(Level *level, int colour) {
  const double h2 = level->h * level->h;
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 1; i <= level->nx; i++)
    for (int j = 1; j <= level->ny; j++)
      for (int k = 1 + (i + j + colour) % 2; k <= level->nz; k += 2)
        level->u[AT(level, i, j, k)] = (neighbours(level, i, j, k) + h2 * level->f[AT(level, i, j, k)]) / 6;
}

void compute_residual(Level *level) {
  const double scale = 1 / (level->h * level->h);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 1; i <= level->nx; i++)
    for (int j = 1; j <= level->ny; j++)
      for (int k = 1; k <= level->nz; k++) {
        const long at = AT(level, i, j, k);
        level->r[at] = level->f[at] + scale * (neighbours(level, i, j, k) - 6 * level->u[at]);
      }
}

void restrict_residual(const Level *fine, Level *coarse) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 1; i <= coarse->nx; i++)
    for (int j = 1; j <= coarse->ny; j++)
      for (int k = 1; k <= coarse->nz; k++) {
        double sum = 0;
        for (int a = 0; a < 2; a++)
          for (int b = 0; b < 2; b++)
            for (int c = 0; c < 2; c++) sum += fine->r[AT(fine, 2 * i - a, 2 * j - b, 2 * k - c)];
        coarse->f[AT(coarse, i, j, k)] = sum / 8;
      }
}

// Linear interpolation from the cell's parent and the three neighbours of it that are nearest.
void add_correction(Level *fine, const Level *coarse) {
  const double *e = coarse->u;
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 1; i <= fine->nx; i++)
    for (int j = 1; j <= fine->ny; j++)
      for (int k = 1; k <= fine->nz; k++) {
        const int ci = (i + 1) / 2, cj = (j + 1) / 2, ck = (k + 1) / 2;
        const int di = i % 2 ? -1 : 1, dj = j % 2 ? -1 : 1, dk = k % 2 ? -1 : 1;
        fine->u[AT(fine, i, j, k)] +=
            0.25 * (e[AT(coarse, ci, cj, ck)] + e[AT(coarse, ci + di, cj, ck)] +
                    e[AT(coarse, ci, cj + dj, ck)] + e[AT(coarse, ci, cj, ck + dk)]);
      }
}
