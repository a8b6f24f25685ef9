// A loop whose instantiation is not recognised runs serially, which %compare counts as a failure.
// FLAGS: -std=c++17 -Wall -Wextra -Wshadow -pedantic -Werror -Wno-unknown-pragmas
// RUN: %compare %s --ranks 2
// RUN: %hpdlcxx -std=c++17 --hpdl-emit %s > %t.cpp && FileCheck %s < %t.cpp
#include <array>
#include <complex>
#include <cstdio>
#include <type_traits>
#include <vector>

namespace first {
inline namespace v2 {
struct Cell {
  int value;
};
} // namespace v2
} // namespace first
namespace {
struct Cell {
  double weight;
  long value;
};
} // namespace
typedef struct {
  short tag, value;
} Legacy;

// CHECK: hpdl::fingerprint<Cells>()
template <class Cells> long number(Cells &&cells, int n) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    cells[i].value = short(i);
    sum += cells[i].value;
  }
  return sum;
}

template <class T, int Width> struct Rows {
  T cells[12][Width] = {};
  template <class F> T fill(F f);
};

// CHECK: hpdl::fingerprint<G, U, HPDL_VALUE(W)>()
template <class U, int W> template <class G> U Rows<U, W>::fill(G f) {
  U sum = U();
#pragma hpdl independent
  for (int i = 0; i < 12; i++) {
    cells[i][W - 1] = f(i);
    sum += cells[i][W - 1];
  }
  return sum;
}

template <class T> double scaled(const std::vector<T> &table) {
  Rows<double, 2> rows;
  return rows.fill([&](int i) { return 2.0 * table[i]; });
}

template <class T> long pick([[maybe_unused]] T source) {
  long sum = 0;
  if constexpr (!std::is_same_v<T, char>) {
#pragma hpdl independent
    for (int i = 0; i < 8; i++)
      if constexpr (std::is_integral_v<T>)
        sum += source * i;
      else
        sum += source[i];
  }
  return sum;
}

template <class... Tables> long total(const Tables &...tables) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 8; i++) sum += (0 + ... + tables[i]);
  return sum;
}

Rows<unsigned long, 3> global;
const unsigned long beforeMain = global.fill([](int i) { return 3UL * i; });

int main() {
  struct Local {
    char pad[5];
    int value;
  };
  std::vector<first::Cell> vector(9);
  std::array<Cell, 9> array{};
  Legacy legacy[9];
  Local local[9], *pointer = local;
  std::printf("%ld\n", number(vector, 9) + number(array, 8) + number(legacy, 7) + number(pointer, 6));

  Rows<std::complex<float>, 1> complex;
  constexpr auto unit = [](int i) { return std::complex<float>(1, float(i)); };
  std::printf("%g %lu\n", complex.fill(unit).imag(), beforeMain);
  std::printf("%g %g\n", scaled(std::vector<char>(12, 1)), scaled(std::vector<long long>(12, 2)));

  const int eight[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  std::printf("%ld\n", pick(3) + pick(eight) + pick(std::vector<short>(8, 2)) + pick('a'));

  std::printf("%ld\n", total(eight) + total(std::vector<char>(8, 1), eight));

  const auto twice = [](auto &...lists) {
    const auto one = [](auto &list) {
#pragma hpdl independent
      for (auto &cell : list) cell.value *= 2;
    };
    for (int round = 0; (round + ... + lists[0].value) < 2; round++) (one(lists), ...);
  };
  twice(vector, array);
  std::printf("%d %ld %d %d\n", vector[8].value, array[7].value, legacy[6].value, local[5].value);
}
