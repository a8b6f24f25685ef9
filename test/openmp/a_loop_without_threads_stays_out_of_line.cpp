// RUN: %hpdlc --hpdl-openmp -fopenmp -Wall -Wextra -Wfloat-equal -Werror -c %s -o %t.o
// RUN: %hpdlc --hpdl-cc=clang --hpdl-openmp -fopenmp -Wall -Wextra -Werror -c %s -o %t.o
// RUN: %hpdlc --hpdl-openmp -fopenmp --hpdl-emit %s | grep -v '^..\s[A-Z]*:' | FileCheck %s --implicit-check-not=__noinline__
#include <stdio.h>

int a[100];
#define PRINT _Pragma("omp parallel for") for (int i = 0; i < 100; i++) printf("%d\n", a[i]);

// CHECK: {{\[\[}}maybe_unused]] __attribute__((__noinline__)) static inline void print()
[[maybe_unused]] static inline void print() { PRINT }
inline void declared();
inline void declared() { PRINT }
__attribute__((always_inline)) inline void forced() { PRINT }

void threaded() {
#pragma omp parallel for
  for (int i = 0; i < 100; i++) a[i] = i;
  print(), declared(), forced();
}
