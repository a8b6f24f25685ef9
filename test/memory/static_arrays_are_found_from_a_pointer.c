// The loop sees only a pointer into an array of the program, or of a shared library.
// RUN: rm -rf %t && mkdir %t
// RUN: echo 'static long table[3001]; long *library_array(void) { return table; }' > %t/library.c
// RUN: %cc -shared -fPIC %t/library.c -o %t/library.so
// RUN: printf '// FLAGS: %t/library.so\n' | cat - %s > %t/main.c
// RUN: %compare --ranks 4 %t/main.c
#include <stdio.h>

long *library_array(void);
static long mine[3001];

__attribute__((noinline)) void fill(long *a, int n) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] += (long)i * i;
}

int main(void) {
  fill(mine + 1, 3000);
  fill(library_array() + 7, 2994);
  printf("%ld %ld %ld\n", mine[1500], mine[3000], library_array()[3000]);
}
