// RUN: %compare %s --ranks 3
#include <stdio.h>

static long a[20], level = 1;
#define level (level + 1)
#define PRAGMA(text) _Pragma(#text)
#define TWICE(code) code code
#define SWEEP(n, code)                                                                                       \
  do {                                                                                                       \
    PRAGMA(hpdl independent) for (int i = 0; i < (n); i++) { code; }                                         \
    printf("%ld at line %d\n", a[(n) - 1] + level, __LINE__);                                                \
  } while (0)
#define DEFINE(name, value)                                                                                  \
  static void name(void) { SWEEP(20, a[i] += (value)); }

DEFINE(addIndex, i)

int main(void) {
  addIndex();
  SWEEP(15,
        a[i] *= level);
  TWICE(_Pragma("hpdl independent") for (int i = 0; i < 20; i++) a[i] += 3;)
  printf("%ld at line %d\n", a[19], __LINE__);
#line 500 "grammar.y"
#pragma hpdl single
  printf("%ld at %s:%d\n", a[0], __FILE__, __LINE__);
  printf("%s:%d\n", __FILE__, __LINE__);
  return 0;
}
