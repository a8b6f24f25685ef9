// Finds out whether a program keeps pointers outside their arrays, in order to count from another number.
#pragma once

#include "program/Program.h"

namespace hpdlc {

/// Counting from 1 in an array of scalars is no shift, since the runtime always allows for it.
struct Shifts {
  /// As in `table - 1850`, or with the end of a local array that the runtime does not know.
  bool variables = false;
  /// As in `(long *)malloc(size) - 1850`.
  bool blocks = false;
};

/// Those of all the units.
Shifts shiftsIn(Linkage &linkage, const Allocators &allocators);

} // namespace hpdlc
