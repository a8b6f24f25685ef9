// With as many keys as iterations each loop is independent, and is shared. With fewer it is a reduction.
// RUN: %compare %s --ranks 2,3
// ARGS: 301 301 301
// RUN: %cxx %s -o %t.serial && %hpdlcxx %s -o %t
// RUN: %t.serial 8 100 7 > %t.expected
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 3 %t 8 100 7 2> %t.plans | diff - %t.expected
// RUN: grep 'rank 1: serial' %t.plans | FileCheck %s
// CHECK-DAG: [Collision]
// CHECK-DAG: [CrowdedUpdate]
// RUN: grep -c 'rank 1: serial' %t.plans | grep -x 5
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Vector {
  double x, y;
  Vector operator+(const Vector &other) const {
    if (other.x == 0 && other.y == 0) return *this;
    return {x + other.x, y + other.y};
  }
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

  // Ranks leave equal values, in a form that no rule is for. The results that were delivered beside them, a
  // reduction, an update in place and the output all count once, and the second run is serial from its start.
  std::vector<__float128> weights(n);
  long total = 5;
  for (int run = 0; run < 2; run++)
#pragma hpdl independent schedule(cyclic, 3)
    for (int i = 0; i < n; i++) {
      weights[keys[i % count]] = (2 * weights[keys[i % count]] + 2) / 2;
      total += keys[i];
      marks[i] -= i;
      if (i % 100 == 0) std::printf("at %d\n", i);
    }

  // Ranks change different members of one element.
#pragma hpdl independent schedule(dynamic, 7)
  for (int i = 0; i < n; i++) {
    forces[keys[i % count]] = forces[keys[i % count]] + Vector{1.0 * (i < 7), 1.0 * (i >= 7)};
  }
  std::printf("%ld %g %d %g\n", total, static_cast<double>(weights[10]), marks[200], forces[15].y);

  // Marks that say which iteration last came by do not build on the old value, although ranks leave different ones.
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (const int k = keys[i] % 9; marks[k] != i) {
      marks[k] = i;
      sums[i] += k;
    }

  for (int i = 0; i < n; i++) std::printf("%ld %g\n", sums[i], forces[i].x);
}
