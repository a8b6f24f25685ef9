// Each loop reads far elements of freshly spread arrays, which only a callback, a view or a va_list leads to.
// RUN: %compare %s --ranks 2,3
// FLAGS: -std=c++20
#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <deque>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

constexpr int n = 600;
static int table[n], result[n];
static char text[n + 1];

static const int &lookUp(int k) { return table[k]; }

static void say(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  std::vprintf(format, rest);
  va_end(rest);
}

static void scan(const char *from, const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  std::vsscanf(from, format, rest);
  va_end(rest);
}

static void renew(int salt) {
  unsigned hash = 0;
  for (int value : result) hash = hash * 31 + value;
  std::printf("%u\n", hash);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    table[i] = (i + salt) * i % 211;
    text[i] = 'a' + table[i] % 26;
  }
}

#define CASE(...)                                                                                                      \
  renew(__LINE__);                                                                                                     \
  _Pragma("hpdl independent") for (int i = 0; i < n; i++) {                                                            \
    int at[3] = {(i + 200) % 590, (i + 300) % 590, (i + 400) % 590}, got[3] = {};                                      \
    __VA_ARGS__;                                                                                                       \
    result[i] = at[0] + got[1];                                                                                        \
  }

int main() {
  CASE(std::ranges::sort(at, {}, [](int k) -> const int & { return table[k]; }))
  CASE(std::ranges::sort(at, {}, [](int k) { return std::tie(table[k], text[k]); }))
  CASE(std::ranges::sort(at, {}, [](int k) { return std::string_view(&text[k], 4); }))
  CASE(std::transform(at, at + 3, got, lookUp))
  CASE(std::transform(at, at + 3, got, [](int k) { return std::cref(table[k]); }))
  CASE(std::vector<std::string> tails(3); std::transform(at, at + 3, tails.begin(), [](int k) { return &text[k]; });
       got[1] = tails[1][2])
  CASE(std::vector<std::string_view> words{{&text[at[0]], 3}, {&text[at[1]], 4}, {&text[at[2]], 5}};
       std::sort(words.begin(), words.end()); got[1] = words[0].size())
  CASE(std::vector<std::pair<int, int *>> near; for (int k : at) near.emplace_back(-k, &table[k]);
       std::sort(near.begin(), near.end()); got[1] = *near[0].second)
  CASE(std::vector<std::tuple<int, std::string>> named; for (int k : at) named.emplace_back(table[k], "k");
       std::sort(named.begin(), named.end()); got[1] = std::get<0>(named[0]))
  CASE(if (i % 50 == 0) std::cout << std::string_view(&text[at[1]], 5) << '\n')
  CASE(if (i % 50 == 0) std::cout << std::quoted(&text[at[1]]) << '\n')
  CASE(if (i % 50 == 0) say("%.5s\n", &text[at[1]]))
  CASE(scan(i % 2 ? "12" : "7", "%d", &table[n - 1 - i]))
  std::printf("%d %d\n", table[0], table[n - 1]);
  CASE(char digits[16]; std::snprintf(digits, sizeof digits, "%d%n", i, &table[n - 1 - i]))
  std::printf("%d %d\n", table[0], table[n - 1]);

  std::map<std::string, std::array<int, n>> fields;
  std::deque<std::array<int, n>> levels(2);
  std::array<int, n> &field = fields["u"], &level = levels[1];
  renew(0);
#pragma hpdl independent
  for (int i = 0; i < n; i++) field[i] = table[i];
#pragma hpdl independent
  for (int i = 0; i < n; i++) level[i] = fields.at("u")[n - 1 - i];
#pragma hpdl independent
  for (int i = 0; i < n; i++) result[i] = levels[1][n - 1 - i];
  renew(0);
}
