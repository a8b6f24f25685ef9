// The remarks of --hpdl-explain: what a loop will cost, in words.
#pragma once

#include "dependence/Roles.h"
#include "sites/Scope.h"

namespace hpdlc {

void explain(Scope &scope, const Interpreter &interpreter, const Effects &effects, const Directive &directive,
             const std::vector<Role> &roles, const std::vector<Iterations> &loops,
             const std::map<int, std::int64_t> &limits, const clang::Stmt *readsAnything);

} // namespace hpdlc
