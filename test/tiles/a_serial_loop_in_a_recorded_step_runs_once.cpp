// RUN: env HPDL_TILES=4x3 %compare %s --ranks 2
// EXPECT: same-or-error
#include <cstdio>

static long a[400], b[400];
static int left(int i) { return i - 1; }
static int right(int i) { return i + 1; }

// hpdlc cannot tell the two instantiations apart, so their loops run serially.
template <int (*neighbour)(int)> void add(long *to, const long *from) {
#pragma hpdl independent
  for (int i = 1; i < 399; i++) to[i] += from[neighbour(i)] % 7 + i;
}

int main() {
  for (int step = 0; step < 9; step++) {
    add<left>(a, b);
    add<right>(b, a);
  }
  std::printf("%ld %ld\n", a[200], b[398]);
}
