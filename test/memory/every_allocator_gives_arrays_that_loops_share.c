// Sizes lie on both sides of a page, of the size from which blocks have their own pages, and of a huge page.
// RUN: %compare %s
// ALSO: Inputs/elsewhere.c
#include "Inputs/elsewhere.h"

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char *allocate(int way, size_t size) {
  void *block = NULL;
  switch (way) {
  case 0: return malloc(size);
  case 1: return calloc(size, 1);
  case 2: return realloc(NULL, size);
  case 3: return reallocarray(malloc(1), size, 1);
  case 4: return valloc(size);
  case 5: block = aligned_alloc(64, size); return (uintptr_t)block % 64 ? NULL : block;
  default: return posix_memalign(&block, 1 << 16, size) || (uintptr_t)block % (1 << 16) ? NULL : block;
  }
}

int main(void) {
  const size_t sizes[] = {15, 16, 17, 4095, 4096, 16383, 16384, 16385, 70001, (2 << 20) - 1, 2 << 20};
  for (int way = 0; way < 7; way++)
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
      const size_t size = sizes[k];
      unsigned char *bytes = allocate(way, size), *middle = bytes + size / 2;
#pragma hpdl independent
      for (long i = -(long)(size / 2); i < (long)(size - size / 2); i++) middle[i] = i * 7 + way;
      printf("%lu %d\n", digest(bytes, size), malloc_usable_size(bytes) >= size);
      free(bytes);
    }

  volatile size_t huge = SIZE_MAX / 2;
  void *volatile refused = malloc(huge);
  printf("%d %d\n", refused == NULL, errno == ENOMEM);
  refused = calloc(huge, 4);
  printf("%d\n", refused == NULL);
}
