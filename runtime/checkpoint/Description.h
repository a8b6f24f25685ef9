// What a time loop changes, as the compiler describes it. docs/internals/checkpoints.md has the grammar.
#pragma once

#include "base/Place.h"
#include "geometry/Region.h"

#include <cstdarg>
#include <string>

namespace hpdl::checkpoint {

struct Part {
  enum Kind { Variable, Value, Section, Data, Array, Pointer, Moving, Vector, Resized, String, Plan, Stream };
  Kind kind = Data;
  Int offset = 0, size = 0, stride = 0;
  /// Of the plain data that it is or leads to. Empty if `parts` describe each element instead.
  std::string type;
  std::string name;
  std::vector<Part> parts;
};

struct Description {
  /// Takes the arguments of each root.
  Description(const char *text, std::va_list arguments);

  Place place;
  std::vector<Part> roots;
  /// For each root, its addresses. Those of a Value begin at the pointer itself.
  std::vector<Run> arguments;
};

} // namespace hpdl::checkpoint
