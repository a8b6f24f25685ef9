// A worker starts a call with an errno of 0, and gives back only another value. A served call that lets its
// caller go on gives back none. This finds who could tell.
#pragma once

#include "program/Reach.h"

namespace hpdlc {

/// Whether the function may look at its caller's errno, or a caller at a 0 that the function has set.
bool errnoCrossesCall(const clang::FunctionDecl &function, const Reach &reach, Linkage &linkage);

/// Whether code may look at errno after a served call, in the function that makes it or in one above.
bool readsErrnoAfter(llvm::function_ref<bool(const clang::Stmt *)> makesServedCall, Linkage &linkage);

} // namespace hpdlc
