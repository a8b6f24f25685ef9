// Whether an iteration may look at an errno that it has not set.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

bool isErrno(const clang::Stmt *code);
/// To a literal.
bool setsErrno(const clang::Stmt *statement);
bool printsErrno(const clang::Stmt *code);

/// The interpreter has run the body. It cannot, if a statement such as `errno = 0;` comes before every look.
bool mayReadOldErrno(const Interpreter &interpreter, const clang::Stmt *body);

} // namespace hpdlc
