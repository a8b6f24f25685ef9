// RUN: %compare --ranks 3 %s
#include <cstdio>
#include <vector>

struct Link {
  const char *name;
  short offset;
  unsigned target;
};

int main() {
  const int n = 5003;
  std::vector<long> x(n), y(n);
  std::vector<int> next(n), start(n + 1), entries(3 * n);
  std::vector<Link> links(n);
  for (int i = 0; i < n; i++) {
    next[i] = i;
    links[i] = {"link", static_cast<short>(i < 40 ? 0 : -(i % 40)), static_cast<unsigned>(n - 1 - i)};
  }
#pragma hpdl independent
  for (int i = 0; i <= n; i++) start[i] = 3 * i - i % 2;
#pragma hpdl independent
  for (int k = 0; k < 3 * n; k++) entries[k] = (k / 3 + k % 3 * 50) % n;

  for (int step = 0; step < 4; step++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) x[i] = (y[i] + i * step) % 997;
    if (step % 2) {
#pragma hpdl independent
      for (int i = 0; i < n; i++) {
        next[i] = (next[i] + 1500) % n;
        y[i] = x[next[i]];
      }
    } else {
#pragma hpdl independent
      for (int i = 0; i < n; i++) {
        y[i] = x[next[i]] + x[i + links[i].offset] + x[links[i].target];
        for (int k = start[i]; k < start[i + 1]; k++) y[i] += x[entries[k]];
      }
    }
    long sum = 0;
#pragma hpdl independent
    for (int i = 0; i < n; i++) sum += y[i] * (i % 13);
    std::printf("%ld\n", sum);
  }
}
