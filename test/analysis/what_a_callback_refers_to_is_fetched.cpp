// RUN: %compare %s --ranks 2,3
// FLAGS: -std=c++20
#include <algorithm>
#include <cstdio>
#include <vector>

static int table[600];
static const int &lookUp(int k) { return table[k]; }

int main() {
  const int n = 600;
  std::vector<int> keys(n), weights(n), result(n);
#pragma hpdl independent
  for (int i = 0; i < n; i++) keys[i] = weights[i] = table[i] = i * i % 211;

#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    int places[3] = {(i + 200) % n, (i + 300) % n, (i + 400) % n}, first[3], second[3];
    std::ranges::sort(places, {}, [&](int k) -> const int & { return keys[k]; });
    std::transform(places, places + 3, first, [&](int k) -> decltype(auto) { return weights[k]; });
    std::transform(places, places + 3, second, lookUp);
    result[i] = places[0] + first[1] + second[2];
  }
  for (int value : result) std::printf("%d\n", value);
}
