// With as many keys as iterations each loop is independent. With fewer it is a reduction, which must not go
// wrong in silence.
// RUN: %compare %s --ranks 2,3
// ARGS: 301 301 301
// RUN: %hpdlcxx %s -o %t
// RUN: not %mpirun -np 2 %t 8 301 301 2>&1 | FileCheck %s -DSITE='sums[k]'
// RUN: not %mpirun -np 3 %t 301 100 301 2>&1 | FileCheck %s -DSITE='forces[k]'
// RUN: not %mpirun -np 2 %t 301 301 8 2>&1 | FileCheck %s -DSITE='sums[i % count]'
// CHECK: hpdl: iterations on different ranks change the same element in '[[SITE]]
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Vector {
  double x, y;
  Vector operator+(const Vector &other) const { return {x + other.x, y + other.y}; }
};

int main(int, char **argv) {
  const int n = 301;
  std::vector<int> keys(n), marks(n, -1);
  std::vector<long> sums(n);
  std::vector<Vector> forces(n);
  for (int i = 0; i < n; i++) keys[i] = i * 5 % n;

  int count = std::atoi(argv[1]);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const int k = keys[i] % count;
    const long old = sums[k];
    sums[k] = old + i;
  }

  count = std::atoi(argv[2]);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const int k = keys[i] % count;
    forces[k] = forces[k] + Vector{0.5 * i, 1};
  }

  count = std::atoi(argv[3]);
#pragma hpdl independent
  for (int i = 0; i < n; i++) sums[i % count] = (sums[i % count] * 3 + i) % 1009;

  // Marks that say which iteration last came by are not revisions, although ranks leave different ones.
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (const int k = keys[i] % 9; marks[k] != i) {
      marks[k] = i;
      sums[i] += k;
    }

  for (int i = 0; i < n; i++) std::printf("%ld %g\n", sums[i], forces[i].x);
}
