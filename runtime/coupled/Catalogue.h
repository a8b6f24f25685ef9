// The functions that this program calls in others or serves, and what the compiler has found out about it.
#pragma once

#include "base/Place.h"

#include <deque>
#include <string_view>
#include <tuple>
#include <vector>

namespace hpdl::coupled {

std::vector<std::string_view> wordsOf(std::string_view text);

/// Words between spaces.
struct Traits {
  std::string words;

  bool has(std::string_view word) const { return count(word) > 0; }
  int count(std::string_view word) const;
  auto fields() { return std::tie(words); }
};

/// The members are the arguments of hpdl_coupled_add.
struct Function {
  void (*serve)(void **) = nullptr;
  std::string name, file;
  int line = 0;
  std::string signature, text;
  Traits traits;

  Place place() const { return {file.c_str(), line}; }
  auto fields() { return std::tie(name, file, line, signature, text, traits); }
};

struct Catalogue {
  std::string program;
  std::deque<Function> functions;
  Traits traits;
  /// As for hpdl_coupled_program.
  std::string state;

  auto fields() { return std::tie(program, functions, traits, state); }
};

/// This program's.
Catalogue &catalogue();

struct Binding {
  /// Positions among the served programs, and among that one's functions.
  int server = -1, function = 0;
  /// If no program can take the calls: why.
  std::string problem;
};
Binding findServer(const Function &wanted, const std::vector<Catalogue> &servers);

} // namespace hpdl::coupled
