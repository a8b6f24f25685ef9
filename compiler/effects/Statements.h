// The interpreter's rules for statements other than loops.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

void run(Machine &m, const clang::Stmt *code);
/// Runs the body of a shared loop (Iteration), or of a task or a `single` (Block).
void runEnclosed(Machine &m, const clang::Stmt *body, Target::Kind kind);
/// For an expression whose value is not used.
void runExpression(Machine &m, const clang::Expr *expression);
void declare(Machine &m, const clang::VarDecl *variable);

} // namespace hpdlc
