#include "mesh.h"

#include <math.h>

static void gather_corners(const Mesh *mesh, int element, double x[4][3]) {
  for (int a = 0; a < 4; a++)
    for (int d = 0; d < 3; d++) x[a][d] = mesh->position[mesh->corner[element][a]][d];
}

void prepare_elements(Mesh *mesh) {
#pragma hpdl independent
#pragma omp parallel for
  for (int e = 0; e < mesh->elements; e++) {
    double x[4][3];
    gather_corners(mesh, e, x);
    mesh->rest_volume[e] = measure_element(x, mesh->rest_length[e]);
    for (int a = 0; a < 4; a++) {
#pragma omp atomic
      mesh->mass[mesh->corner[e][a]] += fabs(mesh->rest_volume[e]) / 4;
    }
  }
}

void compute_forces(Mesh *mesh) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < mesh->nodes; i++)
    for (int d = 0; d < 3; d++) mesh->force[i][d] = 0;

#pragma hpdl independent
#pragma omp parallel for
  for (int e = 0; e < mesh->elements; e++) {
    double x[4][3], f[4][3];
    gather_corners(mesh, e, x);
    element_forces(x, mesh->rest_volume[e], mesh->rest_length[e], f);
    for (int a = 0; a < 4; a++)
      for (int d = 0; d < 3; d++) {
#pragma omp atomic
        mesh->force[mesh->corner[e][a]][d] += f[a][d];
      }
  }
}

void move_nodes(Mesh *mesh, double dt) {
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < mesh->nodes; i++)
    for (int d = 0; d < 3; d++) {
      mesh->velocity[i][d] += dt * mesh->force[i][d] / mesh->mass[i];
      mesh->position[i][d] += dt * mesh->velocity[i][d];
    }
}

double kinetic_energy(const Mesh *mesh, int nodes) {
  double energy = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : energy)
  for (int i = 0; i < nodes; i++)
    for (int d = 0; d < 3; d++) energy += 0.5 * mesh->mass[i] * mesh->velocity[i][d] * mesh->velocity[i][d];
  return energy;
}
