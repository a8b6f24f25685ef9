#include "squares.h"

static long squares[COUNT];

long sum_of_squares(void) {
  long sum = 0;
  int i;
#pragma hpdl independent
  for (i = 0; i < COUNT; i++) squares[i] = (long)i * i;
  for (i = 0; i < COUNT; i++) sum += squares[i];
  return sum;
}
