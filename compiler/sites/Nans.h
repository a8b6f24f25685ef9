// The runtime notices a NaN in a maximum or minimum by the exception that its comparison raises. These find
// the comparisons that need not raise one.
#pragma once

#include "dependence/Roles.h"

namespace hpdlc {

/// For an extreme that `takesNan`, in a directive of this unit.
bool mayHideNan(const Access &extreme, Program &program);
/// For what a `reduction` clause stands for. Any comparison in the body may be the one that decides.
bool mayHideNanFromClause(const Access &access, const Clauses &clauses, const Interpreter &interpreter,
                          const clang::Stmt *body);

} // namespace hpdlc
