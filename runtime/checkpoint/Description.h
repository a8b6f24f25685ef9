// What a time loop changes, as the compiler describes it. docs/internals/checkpoints.md has the grammar.
#pragma once

#include "base/Place.h"
#include "geometry/Region.h"
#include "ir/SavedState.h"

#include <cstdarg>
#include <string>

namespace hpdl::checkpoint {

using Part = ir::SavedPart;

struct Roots {
  std::vector<Part> roots;
  /// For each root, its addresses. Those of a Value begin at the pointer itself.
  std::vector<Run> arguments;
};

/// Its own roots are those that are saved.
struct Description : Roots {
  /// Takes the arguments of each root.
  Description(const char *text, std::va_list arguments);

  Place place;
  /// What the loop reads.
  Roots inputs;
  /// Something else that it reads, and that no root leads to; or nothing.
  std::string unhashed;
  /// A library may write a file through a handle from before the step.
  bool usesHandles = false;
};

} // namespace hpdl::checkpoint
