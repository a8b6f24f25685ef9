// The two-stream instability, by the particle-in-cell method. Two cold beams of electrons run through each
// other, and a small ripple in them grows. It writes the charge density to plasma.h5, and compares the rate
// of growth with theory.
//
//   hpdlc -O2 *.c $(pkg-config --cflags --libs hdf5) -lfftw3 -lm -o plasma
//   mpirun -np 2 ./plasma [PARTICLES_ALONG_A_CELL]
#include "plasma.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 350, FIRST_MEASURED = 200, STEPS_PER_SNAPSHOT = 50 };

int main(int argc, char **argv) {
  const int fineness = argc > 1 ? atoi(argv[1]) : 16;
  if (fineness < 1 || fineness > 256) {
    fprintf(stderr, "usage: %s [PARTICLES_ALONG_A_CELL, from 1 to 256]\n", argv[0]);
    return 2;
  }
  // The box holds one wave of the length that grows fastest.
  const double wavenumber = sqrt(3.0 / 8), theory = sqrt(1.0 / 8), dt = 0.1;
  const int columns = NX * fineness, count = 2 * columns * NY * fineness;
  Grid *grid = calloc(1, sizeof *grid);
  grid->spacing = 2 * M_PI / wavenumber / NX;
  const double gap = grid->spacing / fineness;

  Particle *particles = malloc(count * sizeof *particles);
#pragma hpdl independent
  for (int p = 0; p < count; p++) {
    const int column = p / 2 % columns, row = p / 2 / columns;
    const double x = (column + 0.5) * gap;
    particles[p] = (Particle){x + 1e-7 * sin(wavenumber * x), (row + 0.5) * gap, p % 2 ? 1 : -1, 0};
  }

  open_snapshots("plasma.h5");
  double first = 0, last = 0;
  for (int step = 0; step <= STEPS; step++) {
    deposit(particles, count, grid);
    last = solve_field(grid);
    if (step == FIRST_MEASURED) first = last;
    if (step % STEPS_PER_SNAPSHOT == 0) {
      write_snapshot(step, grid);
      printf("t = %2.0f: the wave's field is %.2e\n", step * dt, last);
    }
    push(particles, count, grid, dt);
  }
  close_snapshots();
  printf("It grows at the rate %.3f. Theory gives %.3f.\n",
         log(last / first) / ((STEPS - FIRST_MEASURED) * dt), theory);
  free(particles);
  free(grid);
}
