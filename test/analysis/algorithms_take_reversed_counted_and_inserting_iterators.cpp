// RUN: %compare %s --ranks 3
// FLAGS: -std=c++17
#include <algorithm>
#include <cstdio>
#include <iterator>
#include <numeric>
#include <vector>

static void show(const std::vector<int> &values) {
  unsigned hash = 0;
  for (int value : values) hash = hash * 31 + value;
  std::printf("%u\n", hash);
}

int main() {
  const int n = 23;
  std::vector<int> a(n * n), b(n * n), weights(n), found(n);
#pragma hpdl independent
  for (int i = 0; i < n * n; i++) a[i] = i * i % 101;
#pragma hpdl independent
  for (int i = 0; i < n; i++) weights[i] = 3 * i;

#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const auto row = a.begin() + i * n;
    std::transform(row, row + n, weights.rbegin(), row, std::minus<>());
    std::sort(std::make_reverse_iterator(row + n), std::make_reverse_iterator(row + 4));
    std::copy_n(row, n - 3, b.rbegin() + i * n);
    std::fill_n(b.rbegin() + (i + 1) * n - 3, i % 4, 7);
  }
  show(a), show(b);

#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const auto row = b.rbegin() + i * n;
    std::vector<int> odd;
    std::copy_if(weights.begin(), weights.end(), std::back_inserter(odd), [&](int w) { return (w + i) % 2; });
    std::copy(row, row + n, std::back_inserter(odd));
    found[i] = std::accumulate(odd.begin(), odd.end(), 0) + *std::max_element(row, row + n) +
               std::equal(row, row + 2, weights.begin());
    *std::min_element(row, row + n) = i;
  }
  show(found), show(b);

  // The end of a union lies in its output, and its inputs are only read.
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    int own[2] = {i, 2 * i};
    int *end = std::set_union(own, own + 2, &weights[0], &weights[9], &a[i * n]);
    *end = -1;
    found[i] = std::mismatch(weights.begin(), weights.begin() + 2, own).first - weights.begin();
  }
  show(found), show(a);

  int most = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) most = std::max({most, found[i], weights[i]});
  std::printf("%d\n", most);
}
