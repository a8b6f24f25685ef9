// Molecular dynamics of 16 x SIZE^3 atoms, by velocity Verlet. Each step sorts the atoms into their cells
// anew.
#include "../bench.h"
#include "atoms.hpp"

#include <utility>

// One of the 27 cells around this one, itself included.
static int neighbour(int n, int cell, int k) {
  const int x = cell / (n * n) + k / 9 - 1, y = cell / n % n + k / 3 % 3 - 1, z = cell % n + k % 3 - 1;
  return ((x + n) % n * n + (y + n) % n) * n + (z + n) % n;
}

static void sortIntoCells(const Atoms &from, Atoms &to) {
#pragma hpdl independent
#pragma omp parallel for
  for (int cell = 0; cell < to.cells(); cell++) {
    to.count[cell] = 0;
    for (int k = 0; k < 27; k++) takeArrivals(from, neighbour(from.n, cell, k), to, cell, cell);
  }
}

static double computeForces(Atoms &atoms) {
  double energy = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : energy)
  for (int cell = 0; cell < atoms.cells(); cell++) {
    clearForces(atoms, cell);
    for (int k = 0; k < 27; k++) energy += addForces(atoms, cell, neighbour(atoms.n, cell, k));
  }
  return energy;
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  if (n < 3) {
    fputs("the box needs three cells along each edge\n", stderr);
    return 2;
  }
  Atoms atoms(n, n), sorted(n, n);
#pragma hpdl independent
#pragma omp parallel for
  for (int cell = 0; cell < atoms.cells(); cell++) fillCell(atoms, cell, cell);
  double potential = computeForces(atoms);

  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent
#pragma omp parallel for
    for (int cell = 0; cell < atoms.cells(); cell++) {
      kick(atoms, cell);
      drift(atoms, cell);
    }
    sortIntoCells(atoms, sorted);
    std::swap(atoms, sorted);
    potential = computeForces(atoms);
#pragma hpdl independent
#pragma omp parallel for
    for (int cell = 0; cell < atoms.cells(); cell++) kick(atoms, cell);
  }

  double kinetic = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : kinetic)
  for (int cell = 0; cell < atoms.cells(); cell++) kinetic += kineticEnergy(atoms, cell);
  report(start, kinetic - potential);
}
