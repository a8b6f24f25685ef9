// A checksum for programs whose builds must agree in every bit. It is a sum of integers, so its order does
// not matter.
#pragma once

#include "bench.h"

#include <string.h>

static inline unsigned long bits_of(double value) {
  unsigned long bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline unsigned long mix(unsigned long bits, int i, int j) {
  return bits * (2 * (65599UL * i + j) + 1);
}

// Small enough that a difference of 1 exceeds the tolerance for checksums.
static inline double fold(unsigned long digest) { return (double)(digest % 99999989); }

// The letter at a place of one of two similar sequences.
static inline char letter(int sequence, int place) {
  const unsigned long at = sequence == 0 ? place : place + place / 50;
  return "ACGT"[(at * at * 2654435761UL >> 20) % 4];
}
