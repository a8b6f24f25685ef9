// What a step of a time loop may read besides the accesses that have an address.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

/// Code by which the step reads a linked container or through an unknown address, or makes an unseen call.
/// Null if there is none. `step` has run `body`.
const clang::Stmt *firstUntracedRead(const Interpreter &step, const clang::Stmt *body,
                                     const clang::ASTContext &context);

} // namespace hpdlc
