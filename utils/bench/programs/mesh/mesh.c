// Explicit dynamics on 6 x SIZE^3 tetrahedra. Each element adds its forces to its nodes, through an index
// array.
#include "mesh.h"
#include "../bench.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  Mesh mesh = make_mesh(n, 0, n);
  prepare_elements(&mesh);

  const double start = now();
  for (int step = 0; step < steps; step++) {
    compute_forces(&mesh);
    move_nodes(&mesh, 0.05);
  }
  report(start, kinetic_energy(&mesh, mesh.nodes));
  free_mesh(&mesh);
}
