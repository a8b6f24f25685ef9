// Each particle is a square cloud as large as a cell, and so shares itself among four corners.
#include "plasma.h"

typedef struct {
  int left, right, below, above;
  // How far into its cell it is, from 0 to 1.
  double x, y;
} Place;

static Place place_of(const Particle *particle, double spacing) {
  const double x = particle->x / spacing, y = particle->y / spacing;
  const int i = (int)y, j = (int)x;
  return (Place){j % NX, (j + 1) % NX, i % NY, (i + 1) % NY, x - j, y - i};
}

static double value_at(Place at, const double values[NY][NX]) {
  return (1 - at.y) * ((1 - at.x) * values[at.below][at.left] + at.x * values[at.below][at.right]) +
         at.y * ((1 - at.x) * values[at.above][at.left] + at.x * values[at.above][at.right]);
}

static double wrapped(double position, double length) {
  return position < 0 ? position + length : position >= length ? position - length : position;
}

void deposit(const Particle *particles, int count, Grid *grid) {
  const double charge = -(double)NX * NY / count, spacing = grid->spacing;
  for (int i = 0; i < NY; i++)
    for (int j = 0; j < NX; j++) grid->charge[i][j] = 1;
#pragma hpdl independent
  for (int p = 0; p < count; p++) {
    const Place at = place_of(&particles[p], spacing);
    grid->charge[at.below][at.left] += charge * (1 - at.y) * (1 - at.x);
    grid->charge[at.below][at.right] += charge * (1 - at.y) * at.x;
    grid->charge[at.above][at.left] += charge * at.y * (1 - at.x);
    grid->charge[at.above][at.right] += charge * at.y * at.x;
  }
}

void push(Particle *particles, int count, const Grid *grid, double dt) {
#pragma hpdl independent
  for (int p = 0; p < count; p++) {
    Particle *particle = &particles[p];
    const Place at = place_of(particle, grid->spacing);
    particle->vx -= dt * value_at(at, grid->ex);
    particle->vy -= dt * value_at(at, grid->ey);
    particle->x = wrapped(particle->x + dt * particle->vx, NX * grid->spacing);
    particle->y = wrapped(particle->y + dt * particle->vy, NY * grid->spacing);
  }
}
