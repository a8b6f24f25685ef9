// A worker starts a call with an errno of 0, and gives back only another value. A served call that lets its
// caller go on gives back none. A shared construct may miss a change. This finds who could tell.
#pragma once

#include "effects/Interpreter.h"
#include "program/Reach.h"

namespace hpdlc {

/// Whether the function may look at its caller's errno, or a caller at a 0 that the function has set.
bool errnoCrossesCall(const clang::FunctionDecl &function, const Reach &reach, Linkage &linkage);

/// Whether code may look at errno after a served call, in the function that makes it or in one above.
bool readsErrnoAfter(llvm::function_ref<bool(const clang::Stmt *)> makesServedCall, Linkage &linkage);

/// Iterations that start from the old errno leave no trace if they set it back to that value. Returns whether
/// those of this construct, which the interpreter has run, may do so before code that looks at it.
bool mayLoseErrno(const Interpreter &interpreter, const clang::Stmt *construct,
                  const clang::FunctionDecl *function);

} // namespace hpdlc
