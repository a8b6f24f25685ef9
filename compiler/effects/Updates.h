// The interpreter's rules for statements that accumulate. Each does nothing, and returns false, for any
// other.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// s += e, n++, m = fmax(m, e).
bool runUpdate(Machine &m, const clang::Expr *statement);
/// s = plus(s, e), on a number or a struct.
bool runFold(Machine &m, const clang::Expr *statement);
/// n.fetch_add(e), __sync_fetch_and_add(&n, e).
bool runAtomic(Machine &m, const clang::Expr *statement);
/// if (e > m) { m = e; at = i; }
bool runExtremum(Machine &m, const clang::IfStmt *branch);
/// `if (v[i] > v[at]) at = i;` and `at = v[i] > v[at] ? i : at;`
bool runSearch(Machine &m, const clang::Stmt *statement);

/// Whether accumulating there is an update: the memory is not the iteration's own, and it has not set it.
bool needsUpdate(Machine &m, const Value &target);
/// Logs one. With `inverted`, an extreme is replaced unless a comparison holds.
void update(Machine &m, const Area &target, std::optional<ir::Rule> rule, bool inverted,
            const clang::Expr *source);

} // namespace hpdlc
