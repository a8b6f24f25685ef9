// The C library grows a block from before the runtime started, or from an iteration.
// RUN: %compare %s
// FLAGS: -Wl,--no-as-needed -ljemalloc
// STDIN: head -c 70000 /dev/zero | tr '\0' x
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char *line = NULL;
  size_t room = 0;
  long sum = getline(&line, &room, stdin);
#pragma hpdl independent writes()
  for (int i = 0; i < 300; i++) {
    char *own = malloc(10 + i);
    sum += malloc_usable_size(own) >= 10 + i;
    free(own);
  }
  printf("%ld %d\n", sum, malloc_usable_size(line) >= room);
}
