// RUN: %compare %s --ranks 3
// RUN: %hpdlcxx -std=c++20 -fsyntax-only %s 2>&1 | FileCheck %s
// EXPECT: serial
// FLAGS: -std=c++20
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>
#include <iomanip>
#include <set>
#include <sstream>
#include <tuple>
#include <vector>

constexpr int n = 300;
static int table[n];
static std::tm times[n];

static int lookUp(int k) { return table[k]; }
static bool before(int a, int b) { return table[a] < table[b]; }

struct Place {
  int k;
  int value() const { return table[k]; }
};

struct Cursor {
  using iterator_category = std::forward_iterator_tag;
  using value_type = int;
  using difference_type = long;
  using pointer = int *;
  using reference = int &;
  int k;
  int &operator*() const { return table[k]; }
  Cursor &operator++() { return ++k, *this; }
  bool operator==(const Cursor &) const = default;
};

int main() {
  std::vector<int> result(n);
#pragma hpdl independent
  for (int i = 0; i < n; i++) table[i] = i;
  const std::set<int, bool (*)(int, int)> chosen({3, 100, 299}, before);

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: it compares through a pointer
#pragma hpdl independent
  for (int i = 0; i < n; i++) result[i] = chosen.count(i);

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: it calls through a pointer
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    int at[2] = {i, n - 1 - i};
    std::transform(at, at + 2, at, std::bind(lookUp, std::placeholders::_1));
    result[i] += at[1];
  }

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: it calls through a pointer
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    Place places[2] = {{i}, {n - 1 - i}};
    std::ranges::sort(places, {}, &Place::value);
    result[i] += places[0].k;
  }

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: a library function may write through
#pragma hpdl independent
  for (int i = 0; i < n; i++) std::fill(Cursor{i}, Cursor{i + 1}, 3 * i);

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: a library function may write through
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    int terms[2] = {i, 5};
    const auto add = [](int &sum, int term) { sum += term; };
    std::for_each(terms, terms + 2, std::bind(add, std::ref(result[i]), std::placeholders::_1));
  }

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: a library function may write through
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    std::vector<std::tuple<int &>> targets{std::tie(times[i].tm_min)};
    std::fill(targets.begin(), targets.end(), std::make_tuple(i));
  }

  // CHECK: :[[@LINE+1]]:{{.*}} runs serially: a library function may write through
#pragma hpdl independent
  for (int i = 0; i < n; i++) std::istringstream(std::to_string(i % 24)) >> std::get_time(&times[i], "%H");

  for (int i = 0; i < n; i++) std::printf("%d %d %d %d\n", result[i], table[i], times[i].tm_min, times[i].tm_hour);
}
