// Lennard-Jones atoms in link cells. A cell has a fixed number of slots, and counts those in use.
#pragma once

#include <vector>

struct Vec {
  double x, y, z;
};

constexpr int slotsPerCell = 32;
constexpr double cutoff = 2.5, cellEdge = 2.67, timeStep = 0.005;

// `layers` layers of n x n cells, in a periodic box of n x n x n.
struct Atoms {
  Atoms(int n, int layers)
      : n(n), count(layers * n * n), position(count.size() * slotsPerCell), velocity(position.size()),
        force(position.size()) {}

  int cells() const { return static_cast<int>(count.size()); }
  double box() const { return n * cellEdge; }

  int n;
  std::vector<int> count;
  std::vector<Vec> position, velocity, force;
};

// `place` is the number that the cell has in the whole box.
void fillCell(Atoms &atoms, int cell, int place);
void kick(Atoms &atoms, int cell);
void drift(Atoms &atoms, int cell);
// Copies the atoms of one cell that now lie at `place` to the free slots of `cell`.
void takeArrivals(const Atoms &from, int source, Atoms &to, int cell, int place);
double kineticEnergy(const Atoms &atoms, int cell);

void clearForces(Atoms &atoms, int cell);
// Adds the forces of the atoms in `other` to those in `cell`, and returns half of their potential energy.
double addForces(Atoms &atoms, int cell, int other);
