// Each rank has a slab of layers of cells, with a ghost layer on either side. Only slots that are in use
// travel.
#include "../slab.h"
#include "atoms.hpp"

#include <utility>

static int neighbour(int n, int cell, int k) {
  const int x = cell / (n * n) + k / 9 - 1, y = cell / n % n + k / 3 % 3 - 1, z = cell % n + k % 3 - 1;
  return (x * n + (y + n) % n) * n + (z + n) % n;
}

static void shiftLayer(Atoms &atoms, bool withVelocities, int layer, int to, int ghost, int from) {
  static std::vector<Vec> out, in;
  const int face = atoms.n * atoms.n;
  out.clear();
  in.resize(2L * slotsPerCell * face);
  for (int cell = layer * face; cell < (layer + 1) * face; cell++)
    for (int i = cell * slotsPerCell; i < cell * slotsPerCell + atoms.count[cell]; i++) {
      out.push_back(atoms.position[i]);
      if (withVelocities) out.push_back(atoms.velocity[i]);
    }
  MPI_Sendrecv(&atoms.count[layer * face], face, MPI_INT, to, 0, &atoms.count[ghost * face], face, MPI_INT,
               from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out.data(), static_cast<int>(3 * out.size()), MPI_DOUBLE, to, 0, in.data(),
               static_cast<int>(3 * in.size()), MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const Vec *next = in.data();
  for (int cell = ghost * face; cell < (ghost + 1) * face; cell++)
    for (int i = cell * slotsPerCell; i < cell * slotsPerCell + atoms.count[cell]; i++) {
      atoms.position[i] = *next++;
      if (withVelocities) atoms.velocity[i] = *next++;
    }
}

static void fillGhosts(Slab s, Atoms &atoms, bool withVelocities) {
  const int above = (s.rank + s.ranks - 1) % s.ranks, below = (s.rank + 1) % s.ranks;
  shiftLayer(atoms, withVelocities, 1, above, s.rows + 1, below);
  shiftLayer(atoms, withVelocities, s.rows, below, 0, above);
}

static double computeForces(Slab s, Atoms &atoms, int begin, int end) {
  fillGhosts(s, atoms, false);
  double energy = 0;
  for (int cell = begin; cell < end; cell++) {
    clearForces(atoms, cell);
    for (int k = 0; k < 27; k++) energy += addForces(atoms, cell, neighbour(atoms.n, cell, k));
  }
  return energy;
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  const int begin = n * n, end = (s.rows + 1) * n * n, shift = (s.first - 1) * n * n;
  Atoms atoms(n, s.rows + 2), sorted(n, s.rows + 2);
  for (int cell = begin; cell < end; cell++) fillCell(atoms, cell, cell + shift);
  double potential = computeForces(s, atoms, begin, end);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    for (int cell = begin; cell < end; cell++) {
      kick(atoms, cell);
      drift(atoms, cell);
    }
    fillGhosts(s, atoms, true);
    for (int cell = begin; cell < end; cell++) {
      sorted.count[cell] = 0;
      for (int k = 0; k < 27; k++) takeArrivals(atoms, neighbour(n, cell, k), sorted, cell, cell + shift);
    }
    std::swap(atoms, sorted);
    potential = computeForces(s, atoms, begin, end);
    for (int cell = begin; cell < end; cell++) kick(atoms, cell);
  }

  double kinetic = 0;
  for (int cell = begin; cell < end; cell++) kinetic += kineticEnergy(atoms, cell);
  finish(s, start, kinetic - potential);
}
