// RUN: %compare %s --ranks 2,3
// FLAGS: -std=c++20
#include <algorithm>
#include <array>
#include <cstdio>
#include <iterator>
#include <span>
#include <vector>

struct Sample {
  int key, value;
};

static void show(const std::vector<int> &values) {
  unsigned hash = 0;
  for (int value : values) hash = hash * 31 + value;
  std::printf("%u\n", hash);
}

int main() {
  const int n = 47, m = 13;
  std::vector<int> a(n * m), b(n * m), found(n);
  std::vector<std::vector<int>> rows(n, std::vector<int>(m));
  std::vector<std::array<Sample, m>> samples(n);
#pragma hpdl independent
  for (int i = 0; i < n * m; i++) a[i] = i * i % 101;

#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const std::span<int> from(a.data() + (n - 1 - i) * m, m), to(b.data() + i * m, m);
    std::ranges::transform(from, to.begin(), [i](int value) { return value ^ i; });
    std::ranges::rotate(to, to.begin() + i % m);
    std::ranges::fill(rows[i], i);
    std::ranges::copy_n(from.begin(), i % m, rows[i].begin());
    std::ranges::sort(rows[i], std::greater<>());
    for (int j = 0; j < m; j++) samples[i][j] = {from[j] * m + j, j};
    std::ranges::sort(samples[i], {}, &Sample::key);
  }
  show(b);

#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const int other = n - 1 - i;
    std::vector<int> odd;
    std::ranges::copy_if(rows[other], std::back_inserter(odd), [](int value) { return value % 2; });
    found[i] = odd.size() + 10 * std::ranges::max(rows[other]) + samples[other][i % m].value +
               *std::ranges::min_element(std::span(b).subspan(other * m, m));
    std::ranges::for_each(std::span(a).subspan(i * m, m), [&](int &value) { value += found[i]; });
  }
  show(found);
  show(a);
}
