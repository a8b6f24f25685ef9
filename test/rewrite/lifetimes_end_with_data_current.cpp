// FLAGS: -std=c++17 -Wall -Wextra -Werror -Wno-unknown-pragmas
// RUN: %compare %s --ranks 3
#include <array>
#include <cstdio>
#include <vector>

struct Report {
  const long *cells;
  ~Report() { std::printf("report %ld %ld\n", cells[0], cells[11]); }
};

template <class T> T onStack(int n) {
  T fixed[12], unused = 0, other[12][2] = {};
  std::array<T, 12> wrapped{};
  long variable[n];
#pragma hpdl independent
  for (int i = 0; i < 12; i++) variable[i] = wrapped[i] = other[i][1] = fixed[i] = T(i);
  return fixed[11] + other[10][1] + wrapped[9] + T(variable[8]) + unused;
}

template <class F> void apply(long *cells, F f) {
#pragma hpdl independent
  for (int i = 0; i < 12; i++) cells[i] += f(i);
}

int main() try {
  static long cells[12];
  std::printf("%d %ld\n", onStack<short>(12), onStack<long>(13));
  {
    const Report report = {cells};
#pragma hpdl independent
    for (int i = 0; i < 12; i++) cells[i] = i + 1;
  }
  if (const Report report = {cells}; cells[3] > 0) {
#pragma hpdl independent
    for (int i = 0; i < 12; i++) cells[i] *= 2;
  }
  const char shift = char(cells[0]);
  std::vector<long> table(20, 3);
  long *rows = table.data();
  apply(cells, [=, &table](int i) { return shift + rows[i + shift] + table[i]; });
  std::printf("%ld\n", cells[11]);
} catch (...) {
  return 1;
}
