// RUN: %compare --ranks 2 %s
// ALSO: Inputs/elsewhere.c
#include "Inputs/elsewhere.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(void) {
  long *a = malloc(9000 * sizeof *a);
#pragma hpdl independent
  for (int i = 0; i < 9000; i++) a[i] = i;
  // The program's own protected page, while the runtime has some too.
  return digest(mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1) + a[1];
}
