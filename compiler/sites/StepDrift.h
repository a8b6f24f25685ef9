// Finds what may go wrong in a step that a batch runs on a guess, and that the program never reaches.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

/// A value *drifts* if it is new in each step, as a counter is, and a pair of swapped pointers is not. One
/// step too many may take it past the end of a table or a list. The interpreter has run a step. `iterations`
/// are the accesses of its shared loops, and `bounds` their first and last values.
bool reliesOnDrift(const Interpreter &interpreter, llvm::ArrayRef<Access> iterations,
                   llvm::ArrayRef<Sym> bounds);

/// Gives unknown values to the integers that the interpreted code has written.
void forgetChangedIntegers(Interpreter &interpreter);

/// As under -ftrapv, and the sanitizer for undefined behaviour.
bool trapsOverflow(const clang::ASTContext &context);

} // namespace hpdlc
