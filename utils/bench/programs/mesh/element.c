// One tetrahedron: a spring along each edge, and a pressure that resists a change of volume.
#include "mesh.h"

#include <math.h>

static const double bulk_modulus = 1, stiffness = 0.1;
static const int edge[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static void subtract(const double a[3], const double b[3], double to[3]) {
  for (int d = 0; d < 3; d++) to[d] = a[d] - b[d];
}

// Also finds how the volume changes with the position of each corner.
static double volume_of(double x[4][3], double gradient[4][3]) {
  double side[3][3];
  for (int a = 0; a < 3; a++) subtract(x[a + 1], x[0], side[a]);
  for (int a = 0; a < 3; a++) {
    const double *p = side[(a + 1) % 3], *q = side[(a + 2) % 3];
    gradient[a + 1][0] = (p[1] * q[2] - p[2] * q[1]) / 6;
    gradient[a + 1][1] = (p[2] * q[0] - p[0] * q[2]) / 6;
    gradient[a + 1][2] = (p[0] * q[1] - p[1] * q[0]) / 6;
  }
  for (int d = 0; d < 3; d++) gradient[0][d] = -gradient[1][d] - gradient[2][d] - gradient[3][d];
  return dot(side[0], gradient[1]);
}

double measure_element(double x[4][3], double length[6]) {
  double along[3], gradient[4][3];
  for (int e = 0; e < 6; e++) {
    subtract(x[edge[e][1]], x[edge[e][0]], along);
    length[e] = sqrt(dot(along, along));
  }
  return volume_of(x, gradient);
}

void element_forces(double x[4][3], double rest_volume, const double rest_length[6], double f[4][3]) {
  double gradient[4][3];
  const double pressure = bulk_modulus * (rest_volume - volume_of(x, gradient)) / fabs(rest_volume);
  for (int a = 0; a < 4; a++)
    for (int d = 0; d < 3; d++) f[a][d] = pressure * gradient[a][d];

  for (int e = 0; e < 6; e++) {
    double along[3];
    subtract(x[edge[e][1]], x[edge[e][0]], along);
    const double tension = stiffness * (1 - rest_length[e] / sqrt(dot(along, along)));
    for (int d = 0; d < 3; d++) {
      f[edge[e][0]][d] += tension * along[d];
      f[edge[e][1]][d] -= tension * along[d];
    }
  }
}
