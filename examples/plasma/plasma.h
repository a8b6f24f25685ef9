// A plasma of electrons in a periodic box, on a uniform background of ions. Time is in units of the inverse
// plasma frequency, and speed in those of the beams.
#pragma once

enum { NX = 64, NY = 32 };

typedef struct {
  double x, y, vx, vy;
} Particle;

// The values at the corners of square cells, each of which is `spacing` wide.
typedef struct {
  double spacing;
  double charge[NY][NX], ex[NY][NX], ey[NY][NX];
} Grid;

// particles.c
void deposit(const Particle *particles, int count, Grid *grid);
void push(Particle *particles, int count, const Grid *grid, double dt);

// field.c. It returns the amplitude of the longest wave along x.
double solve_field(Grid *grid);

// snapshots.c
void open_snapshots(const char *path);
void write_snapshot(int step, const Grid *grid);
void close_snapshots(void);
