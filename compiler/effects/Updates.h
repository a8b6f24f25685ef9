// The interpreter's rules for statements that accumulate. Each does nothing, and returns false, for any
// other.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// s += e, n++, m = fmax(m, e).
bool runUpdate(Machine &m, const clang::Expr *statement);
/// if (e > m) { m = e; at = i; }
bool runExtremum(Machine &m, const clang::IfStmt *branch);

} // namespace hpdlc
