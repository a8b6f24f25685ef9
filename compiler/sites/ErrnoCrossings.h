// A worker starts a call with an errno of 0, and gives back only another value. This finds who could tell.
#pragma once

#include "program/Reach.h"

namespace hpdlc {

/// Whether the function may look at its caller's errno, or a caller at a 0 that the function has set.
bool errnoCrossesCall(const clang::FunctionDecl &function, const Reach &reach, Linkage &linkage);

} // namespace hpdlc
