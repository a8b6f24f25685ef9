// Whether a temporary of an OpenMP loop takes values from one iteration to the next. A thread's copy may do
// that without a race, so the pragma does not say that it is a temporary.
#pragma once

#include "effects/Effects.h"

namespace hpdlc {

/// Whether some read at this base is seen to reach what its own iteration has not set. Bounds that cannot be
/// compared, and conditions that data decides on both sides, are taken to agree.
bool mayCarryValues(llvm::ArrayRef<Access> accesses, Sym base);

/// Whether a condition that is the same for all iterations guards all the writes at this base, but not a
/// read.
bool maySkipWrites(llvm::ArrayRef<Access> accesses, Sym base);

} // namespace hpdlc
