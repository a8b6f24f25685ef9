#include "atoms.hpp"

static double nearestImage(double d, double box) {
  return d > box / 2 ? d - box : d < -box / 2 ? d + box : d;
}

void clearForces(Atoms &atoms, int cell) {
  for (int a = 0; a < atoms.count[cell]; a++) atoms.force[cell * slotsPerCell + a] = {0, 0, 0};
}

double addForces(Atoms &atoms, int cell, int other) {
  const double box = atoms.box();
  double energy = 0;
  for (int a = 0; a < atoms.count[cell]; a++) {
    const int i = cell * slotsPerCell + a;
    for (int b = 0; b < atoms.count[other]; b++) {
      const int j = other * slotsPerCell + b;
      const double dx = nearestImage(atoms.position[i].x - atoms.position[j].x, box),
                   dy = nearestImage(atoms.position[i].y - atoms.position[j].y, box),
                   dz = nearestImage(atoms.position[i].z - atoms.position[j].z, box);
      const double r2 = dx * dx + dy * dy + dz * dz;
      if (i == j || r2 >= cutoff * cutoff) continue;
      const double r6 = 1 / (r2 * r2 * r2), scale = 48 * r6 * (r6 - 0.5) / r2;
      atoms.force[i].x += scale * dx;
      atoms.force[i].y += scale * dy;
      atoms.force[i].z += scale * dz;
      energy += 2 * r6 * (r6 - 1);
    }
  }
  return energy;
}
