// RUN: %compare %s --ranks 3
// RUN: %hpdlcxx -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning:
// EXPECT: serial
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <vector>

struct Shape {
  virtual long area(long side) const { return side; }
};
struct Square : Shape {
  long area(long side) const override { return side * side; }
};
struct Node {
  long value;
  Node *next;
};

static void measure(const Shape &shape, std::vector<long> &v) {
  // CHECK: [[#@LINE+2]]:{{.*}} warning: this loop runs serially: 'area' is virtual, so it may write anything; name what
  // CHECK-NOT: note: add
#pragma hpdl independent
  for (std::size_t i = 0; i < v.size(); i++) v[i] = shape.area(v[i]);
}

int main() {
  const int n = 5000;
  std::vector<long> v(n), scratch(n);
  std::vector<Node> nodes(n);
  for (int i = 0; i < n; i++) nodes[i] = {i, i % 5 < 4 ? &nodes[i + 1] : nullptr};
#pragma hpdl independent
  for (int i = 0; i < n; i++) v[i] = 6 * (i * 7919 % 101 + 1);
  measure(Square(), v);

  long divisor = 0, last = 0;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'divisor' what an earlier one wrote
#pragma hpdl independent
  for (int i = 0; i < n; i++) divisor = std::gcd(divisor, v[i]);
  // CHECK: [[#@LINE+2]]:{{.*}} warning: this loop runs serially: an iteration may read in 'last'
  // CHECK-NOT: note: add
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    if (v[i] % 7 == 0) last = v[i];
    v[i] += last;
  }
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which iteration is the last to write 'scratch[j]'
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 1 + (n - i) / 100; j++) scratch[j] = i % 2;
    v[i] += scratch[0];
  }
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which array 'node->value' writes
#pragma hpdl independent
  for (int i = 0; i < n; i += 5)
    for (Node *node = &nodes[i]; node; node = node->next) node->value += v[i];
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: it changes the format of a shared stream
#pragma hpdl independent
  for (int i = 0; i < n; i += 1000) std::cout << v[i] << std::hex << '\n';
  std::printf("%ld %ld %ld %ld\n", divisor, std::accumulate(v.begin(), v.end(), 0L),
              std::accumulate(scratch.begin(), scratch.end(), 0L), nodes[n - 1].value);
}
