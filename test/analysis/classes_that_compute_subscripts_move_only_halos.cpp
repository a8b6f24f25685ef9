// RUN: %compare %s --ranks 2,3
// FLAGS: -std=c++17
// One gather of a field would be 1.4e6 bytes.
// MAX-BYTES: 3e5
#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

template <class T, int D> struct Field {
  std::array<int, D> extents;
  std::vector<T> cells;
  template <class... I> T &operator()(I... indices) {
    const int at[] = {indices...};
    std::size_t offset = 0;
    for (int d = 0; d < D; d++) offset = offset * extents[d] + at[d];
    return cells[offset];
  }
};
struct Row {
  long *first;
  long &operator[](int j) const { return first[j]; }
};
struct Matrix {
  int columns;
  std::unique_ptr<long[]> cells;
  Row operator[](int i) const { return {cells.get() + i * columns}; }
};
static int fibonacci(int k) { return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2); }

int main() {
  const int n = 150;
  Field<long, 3> f{{n, 20, 20}, std::vector<long>(n * 400)}, g = f;
  Matrix m{400, std::unique_ptr<long[]>(new long[n * 400])};
  int j, k;
#pragma hpdl decompose m(block, *)
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (j = 0; j < 20; j++)
      for (k = 0; k < 20; k++) m[i][j * 20 + k] = f(i, j, k) = i * j + fibonacci(k % 5);
  long most = 0, sum = 0;
  bool positive = true;
#pragma hpdl independent
  for (int i = 1; i < n - 1; i++) {
    std::optional<long> bonus;
    if (i % 2) bonus = ("row " + std::to_string(i)).size();
    for (j = 0; j < 20; j++)
      for (k = 0; k < 20; k++) {
        g(i, j, k) = f(i - 1, j, k) + m[i + 1][j] + bonus.value_or(1);
        most = std::max(std::max(most, g(i, j, k)), f(i, k, j));
        sum += g(i, j, k) * i;
        positive &= g(i, j, k) > 0;
      }
    positive = positive && m[i][0] >= 0;
  }
  std::printf("%ld %ld %d\n", most, sum, positive);
}
