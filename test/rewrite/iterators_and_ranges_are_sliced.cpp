// FLAGS: -std=c++20 -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -Wno-unknown-pragmas
// RUN: %compare %s
#include <cstdio>
#include <span>
#include <string>
#include <vector>

int main() {
  std::vector<long> values(23, 1);
  long plain[9] = {};

#pragma hpdl independent
  for (auto it = values.begin(); it != values.end(); ++it) *it += it - values.begin();
  std::vector<long>::iterator at;
#pragma hpdl independent
  for (at = values.begin() + 1; values.end() - 2 > at; at += 2) *at *= 3;
#pragma hpdl independent
  for (const long factor = 5; long &value : std::span<long>(values)) value *= factor;
#pragma hpdl independent
  for (long &value : plain) value = 4;
#pragma hpdl independent
  for (std::size_t i{2}; i < values.size(); i++) values[i] += plain[i % 9];

  std::string text = "a";
  std::vector<long> kept;
  kept.reserve(40);
#pragma hpdl single
  for (const long value : values) {
    text += "bc";
    if (value % 2) kept.push_back(value);
  }
#pragma hpdl independent
  for (std::size_t i = 0; i < values.size(); i++) values[i] += text[2 * i] + kept[i % kept.size()];

  for (const long value : values) std::printf("%ld ", value);
  std::printf("%td\n", at - values.begin());
}
