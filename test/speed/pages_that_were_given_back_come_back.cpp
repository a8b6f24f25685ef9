// RUN: %compare --ranks 3 %s
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
  const long n = 4300007;
  std::vector<long> table(n), half(n / 4, 5);
  std::iota(table.begin(), table.end(), 0);
#pragma hpdl decompose table(block)
#pragma hpdl independent
  for (long i = 0; i < n / 4; i += 2) half[i] += table[n - 1 - i] % 101;
  table[n / 2] = -1;
  std::printf("%ld %ld\n", table[7], table[n - 7]);
  std::printf("%ld\n", std::accumulate(half.begin(), half.end(), 0L));
  table.push_back(3);
  std::printf("%ld\n", std::accumulate(table.begin(), table.end(), 0L));
}
