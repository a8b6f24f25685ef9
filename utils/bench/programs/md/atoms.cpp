#include "atoms.hpp"

#include "../bench.h"

#include <algorithm>
#include <cassert>

static double wrapped(double x, double box) { return x < 0 ? x + box : x >= box ? x - box : x; }

static int placeOf(const Vec &r, int n) {
  const auto along = [n](double x) { return std::min(static_cast<int>(x / cellEdge), n - 1); };
  return (along(r.x) * n + along(r.y)) * n + along(r.z);
}

// A body-centred lattice, with 16 atoms to a cell.
void fillCell(Atoms &atoms, int cell, int place) {
  const int n = atoms.n, x = place / (n * n), y = place / n % n, z = place % n;
  atoms.count[cell] = 16;
  for (int a = 0; a < 16; a++) {
    const double shift = 0.01 + 0.25 * (a >> 3);
    atoms.position[cell * slotsPerCell + a] = {(x + 0.5 * (a & 1) + shift) * cellEdge,
                                               (y + 0.5 * (a >> 1 & 1) + shift) * cellEdge,
                                               (z + 0.5 * (a >> 2 & 1) + shift) * cellEdge};
    atoms.velocity[cell * slotsPerCell + a] = {4 * pattern(place, 7 * a) - 2, 4 * pattern(5 * a, place) - 2,
                                               4 * pattern(3 * place + a, a) - 2};
  }
}

void kick(Atoms &atoms, int cell) {
  for (int a = 0, i = cell * slotsPerCell; a < atoms.count[cell]; a++, i++) {
    atoms.velocity[i].x += 0.5 * timeStep * atoms.force[i].x;
    atoms.velocity[i].y += 0.5 * timeStep * atoms.force[i].y;
    atoms.velocity[i].z += 0.5 * timeStep * atoms.force[i].z;
  }
}

void drift(Atoms &atoms, int cell) {
  for (int a = 0; a < atoms.count[cell]; a++) {
    Vec &r = atoms.position[cell * slotsPerCell + a];
    const Vec &v = atoms.velocity[cell * slotsPerCell + a];
    r.x = wrapped(r.x + timeStep * v.x, atoms.box());
    r.y = wrapped(r.y + timeStep * v.y, atoms.box());
    r.z = wrapped(r.z + timeStep * v.z, atoms.box());
  }
}

void takeArrivals(const Atoms &from, int source, Atoms &to, int cell, int place) {
  for (int a = 0; a < from.count[source]; a++) {
    const int i = source * slotsPerCell + a;
    if (placeOf(from.position[i], from.n) != place) continue;
    assert(to.count[cell] < slotsPerCell);
    const int slot = cell * slotsPerCell + to.count[cell]++;
    to.position[slot] = from.position[i];
    to.velocity[slot] = from.velocity[i];
  }
}

double kineticEnergy(const Atoms &atoms, int cell) {
  double energy = 0;
  for (int a = 0; a < atoms.count[cell]; a++) {
    const Vec &v = atoms.velocity[cell * slotsPerCell + a];
    energy += 0.5 * (v.x * v.x + v.y * v.y + v.z * v.z);
  }
  return energy;
}
