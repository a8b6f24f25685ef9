// An elastic solid on a mesh of tetrahedra.
#pragma once

typedef struct {
  int nodes, elements;
  int (*corner)[4];
  double *rest_volume, (*rest_length)[6];
  double *mass, (*position)[3], (*velocity)[3], (*force)[3];
} Mesh;

// Meshes some layers of a cube with n cells along each edge. The nodes are numbered layer by layer.
Mesh make_mesh(int n, int first_layer, int layers);
void free_mesh(Mesh *mesh);

// The volume has a sign, which depends on the order of the corners.
double measure_element(double x[4][3], double length[6]);
void element_forces(double x[4][3], double rest_volume, const double rest_length[6], double f[4][3]);

void prepare_elements(Mesh *mesh);
void compute_forces(Mesh *mesh);
void move_nodes(Mesh *mesh, double dt);
double kinetic_energy(const Mesh *mesh, int nodes);
