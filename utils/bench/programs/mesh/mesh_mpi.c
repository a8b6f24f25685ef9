// Each rank meshes its own layers. Neighbours both have the nodes between them, and add up their forces
// there.
#include "../slab.h"
#include "mesh.h"

// The first and the last `face` of the values are shared. `buffer` has room for two faces.
static void add_shared(Slab s, double *values, int count, int face, double *buffer) {
  double *last = values + count - face;
  MPI_Request requests[4];
  MPI_Irecv(buffer, face, MPI_DOUBLE, s.above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(buffer + face, face, MPI_DOUBLE, s.below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(values, face, MPI_DOUBLE, s.above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(last, face, MPI_DOUBLE, s.below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < face && s.above != MPI_PROC_NULL; i++) values[i] += buffer[i];
  for (int i = 0; i < face && s.below != MPI_PROC_NULL; i++) last[i] += buffer[face + i];
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2), face = (n + 1) * (n + 1);
  const Slab s = start_slab(n);
  Mesh mesh = make_mesh(n, s.first, s.rows);
  double *buffer = malloc(sizeof(double) * 6 * face);
  prepare_elements(&mesh);
  add_shared(s, mesh.mass, mesh.nodes, face, buffer);

  const double start = start_clock();
  for (int step = 0; step < steps; step++) {
    compute_forces(&mesh);
    add_shared(s, mesh.force[0], 3 * mesh.nodes, 3 * face, buffer);
    move_nodes(&mesh, 0.05);
  }
  finish(s, start, kinetic_energy(&mesh, s.below == MPI_PROC_NULL ? mesh.nodes : mesh.nodes - face));
  free_mesh(&mesh);
  free(buffer);
}
