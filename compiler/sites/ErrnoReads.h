// Whether an iteration may look at an errno that it has not set.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

bool isErrno(const clang::Stmt *code);
bool setsErrno(const clang::Stmt *statement);
bool printsErrno(const clang::Stmt *code);

/// The interpreter has run the body. It cannot, if a statement such as `errno = 0;` comes before every look.
bool mayReadOldErrno(const Interpreter &interpreter, const clang::Stmt *body);

/// The same, or it calls code that may look.
bool needsOldErrno(const Interpreter &interpreter, const clang::Stmt *body);

/// Whether any unit of the program names it.
bool isErrnoNamed(const Interpreter &interpreter);

/// The interpreter has run the body.
bool maySetErrno(const Interpreter &interpreter, const clang::Stmt *body);

/// Whether the loop does anything with errno by its name. The interpreter has yet to run.
bool namesErrno(Interpreter &&interpreter, const clang::Stmt *loop);

} // namespace hpdlc
