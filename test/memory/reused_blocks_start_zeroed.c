// Ranks would otherwise disagree about bytes that the program never set.
// RUN: %hpdlc -O0 %s %S/Inputs/elsewhere.c -o %t
// RUN: %mpirun -np 2 %t | FileCheck %s
// CHECK-COUNT-4: {{^}}0 0 0{{$}}
#include "Inputs/elsewhere.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  for (size_t size = 200; size < 1 << 23; size *= 30) {
    free(memset(malloc(size), 1, size));
    char *block = malloc(size);
    const unsigned long fresh = digest(block, size);
    block = realloc(realloc(memset(block, 1, size), size - 8), size);
    const unsigned long regrown = digest(block + size - 8, 8);
    block = realloc(block, 2 * size);
    printf("%lu %lu %lu\n", fresh, regrown, digest(block + size, size));
    free(block);
  }
}
