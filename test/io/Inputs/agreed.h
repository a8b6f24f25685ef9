#pragma once

#include <stdio.h>

/* Whether every rank has this value. Only rank 0's output is seen, so printing it would not tell. */
static inline int agreed(long value) {
  long copies[8];
#pragma hpdl independent
  for (int i = 0; i < 8; i++) copies[i] = value;
  int same = 1;
  for (int i = 0; i < 8; i++) same &= copies[i] == copies[0];
  return same;
}

static inline void show(const char *what, long value) {
  printf("%s: %ld%s\n", what, value, agreed(value) ? "" : " on some ranks");
}

#define SHOW(expression) show(#expression, (long)(expression))
/* For values that differ from run to run. */
#define SHOW_AGREED(expression) show(#expression " is agreed", agreed((long)(expression)))
