// What every benchmark program shares. Each takes a size and a number of steps, and times those steps
// together with a checksum of their result, which no rank can finish before all have.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline int argument(int argc, char **argv, int position) {
  if (argc != 3 || atoi(argv[position]) < 1) {
    fprintf(stderr, "usage: %s SIZE STEPS\n", argv[0]);
    exit(2);
  }
  return atoi(argv[position]);
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

// Uneven numbers from 0 to 1, for first values and for the checksum's weights.
static inline double pattern(int i, int j) { return ((i * 37 + j * 11) & 127) / 128.0; }

static inline int smaller(int a, int b) { return a < b ? a : b; }

static inline void report(double start, double checksum) {
  printf("seconds %.6f\nchecksum %.15e\n", now() - start, checksum);
}
