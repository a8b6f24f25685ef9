// Whether what a directive leaves in memory matters afterwards.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

/// The local scalar at this address, if nothing but its name reaches it.
const clang::VarDecl *localScalar(const Interpreter &interpreter, Sym base);
/// Whether nothing after the directive can see what the write leaves.
bool isDeadAfter(const Interpreter &interpreter, const Directive &directive, const Access &write);

} // namespace hpdlc
