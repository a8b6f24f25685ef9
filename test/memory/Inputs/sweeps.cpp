// Heap, static and reallocated arrays that are spread, and then read by code that hpdlc cannot see.
// With an argument, the last iteration of a loop writes past the end of a block.
extern "C" {
#include "elsewhere.h"
}

#include <cstdio>
#include <cstdlib>
#include <vector>

static long table[1001];

static void sweep(long *a, int n) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = 3 * a[i] + i;
}

int main(int argc, char **) {
  std::vector<long> u(5001, 1), v(5001);
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 1; i < 5000; i++) v[i] = u[i - 1] + u[i + 1] + i;
    u.swap(v);
  }
  std::printf("%lu\n", digest(u.data(), u.size() * sizeof(long)));

  long *grown = static_cast<long *>(std::calloc(301, sizeof(long)));
  sweep(grown, 300 + argc);
  grown = static_cast<long *>(std::realloc(grown, 9000 * sizeof(long)));
  sweep(table, 1001);
  std::printf("%lu %lu\n", digest(grown, 301 * sizeof(long)), digest(table, sizeof table));
  std::free(grown);
}
