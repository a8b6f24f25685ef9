// A thread's own variable or array is *restored* if each iteration leaves it as it found it, like a sum that
// is set back to 0, or the marks of a sparse product. No proof shows that, so the runtime compares.
#pragma once

#include "dependence/Roles.h"

namespace hpdlc {

/// By base: the variable, if it is a scalar.
using Restored = std::map<Sym, const clang::VarDecl *>;

/// Adds what the refusal of this OpenMP loop is about, if the iteration's last write there stores a constant.
/// Returns whether that is new.
bool addRestored(Restored &restored, const Interpreter &interpreter, const Directive &directive,
                 const Refusal &refusal);

/// Takes the accesses at those bases out, and gives their writes as `private` ones that build on old values.
std::vector<Role> takeRestored(const Restored &restored, std::vector<Access> &accesses);

} // namespace hpdlc
