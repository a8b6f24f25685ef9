// Each rank has its own partial result of a reduction. Code that depends on it, such as what follows `e > m`
// or `ok &&`, therefore runs in iterations in which the serial loop skips it. These say whether that could
// show.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// Evaluates it, and says whether to do so once more would change nothing.
bool onlyReads(Machine &m, const clang::Expr *expression);
/// The same of both sides of `m = e > m ? e : m`, which it leaves to be evaluated.
bool mayRepeat(Machine &m, const clang::Expr *target, const clang::Expr *candidate);
/// Whether code that has been run may divide by zero, never end, or set an errno that the program looks at.
bool mayFail(const Machine &m, const clang::Stmt *code);
/// Whether the code since the mark uses a pointer or a subscript that data gives, and that the iteration had
/// not used before.
bool mayStray(const Machine &m, const EffectLog::Mark &since);

} // namespace hpdlc
