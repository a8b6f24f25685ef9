// Finds out which pointers may lie outside their arrays, as those do that count from another number than 0.
#pragma once

#include "program/Program.h"

namespace hpdlc {

/// What a pointer may have been moved out of, by more than the one number that the runtime always allows for.
struct Shifts {
  bool variables = false, blocks = false;
};

/// For the pointers that a variable or a member may hold, by the code of all units. With no holder, it is for
/// those of this type that have no name, as the entries of a table have not.
Shifts shiftsOf(Linkage &linkage, const Allocators &allocators, const clang::ValueDecl *holder,
                clang::QualType type);

} // namespace hpdlc
