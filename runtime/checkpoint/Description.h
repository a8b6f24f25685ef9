// What a time loop changes, as the compiler describes it. docs/internals/checkpoints.md has the grammar.
#pragma once

#include "base/Place.h"
#include "geometry/Region.h"
#include "ir/SavedState.h"

#include <cstdarg>
#include <string>

namespace hpdl::checkpoint {

using Part = ir::SavedPart;

struct Description {
  /// Takes the arguments of each root.
  Description(const char *text, std::va_list arguments);

  Place place;
  std::vector<Part> roots;
  /// For each root, its addresses. Those of a Value begin at the pointer itself.
  std::vector<Run> arguments;
};

} // namespace hpdl::checkpoint
