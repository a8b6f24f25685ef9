#include "../bench.h"
#include "mesh.h"

Mesh make_mesh(int n, int first_layer, int layers) {
  const int side = n + 1;
  Mesh mesh = {.nodes = (layers + 1) * side * side, .elements = 6 * layers * n * n};
  mesh.corner = malloc(mesh.elements * sizeof *mesh.corner);
  mesh.rest_volume = malloc(mesh.elements * sizeof *mesh.rest_volume);
  mesh.rest_length = malloc(mesh.elements * sizeof *mesh.rest_length);
  mesh.mass = calloc(mesh.nodes, sizeof *mesh.mass);
  mesh.position = malloc(mesh.nodes * sizeof *mesh.position);
  mesh.velocity = malloc(mesh.nodes * sizeof *mesh.velocity);
  mesh.force = malloc(mesh.nodes * sizeof *mesh.force);

  for (int node = 0; node < mesh.nodes; node++) {
    const int at[3] = {first_layer + node / (side * side), node / side % side, node % side};
    for (int d = 0; d < 3; d++) {
      mesh.position[node][d] = at[d] + 0.2 * pattern(at[0] + d * at[2], at[1] + 5 * at[2]);
      mesh.velocity[node][d] = 0.1 * (pattern(at[1] + d * at[0], at[2] + 3 * at[0]) - 0.5);
    }
  }

  // Each of the six paths along the edges from one corner of a cell to the opposite one is a tetrahedron.
  const int stride[3] = {side * side, side, 1};
  int element = 0;
  for (int i = 0; i < layers; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        for (int path = 0; path < 6; path++) {
          int *corner = mesh.corner[element++];
          corner[0] = (i * side + j) * side + k;
          corner[1] = corner[0] + stride[path / 2];
          corner[2] = corner[1] + stride[(path / 2 + 1 + path % 2) % 3];
          corner[3] = corner[0] + stride[0] + stride[1] + stride[2];
        }
  return mesh;
}

void free_mesh(Mesh *mesh) {
  free(mesh->corner);
  free(mesh->rest_volume);
  free(mesh->rest_length);
  free(mesh->mass);
  free(mesh->position);
  free(mesh->velocity);
  free(mesh->force);
}
