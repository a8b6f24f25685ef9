// RUN: %hpdlcxx -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %compare %s --ranks 3
// EXPECT: same-or-error
#include <cstdio>

static int a[40];
static int evens(int i) { return 2 * i; }
static int odds(int i) { return 2 * i + 1; }

template <int (*place)(int)> void fill() {
  // CHECK: [[@LINE+1]]:14: warning: this runs serially in some instantiations
#pragma hpdl independent
  for (int i = 0; i < 20; i++) a[place(i)] = i;
}

int main() {
  fill<evens>();
  fill<odds>();
  for (const int value : a) std::printf("%d ", value);
}
