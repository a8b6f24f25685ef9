// The interpreter's rule for recursion: one call stands for all deeper ones, with any numbers and anywhere in
// the same arrays.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// Looks at a call that is about to be entered. Returns false if an earlier one has logged all that it may
/// do. If it is recursive, the frame is widened, and the path loses the conditions of the calls around it.
bool widenIfRecursive(Machine &m, Frame &callee);

} // namespace hpdlc
