// The program's functions that a library function calls.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

/// Runs what the library function may call: its arguments, and members of its elements.
void callBackAll(Machine &m, const Call &call, const std::vector<Area> &elements);
/// Calls it any number of times, with any of the elements, or unless `direct` with what another function has
/// made of them. Returns the functions that it stands for.
std::vector<const clang::FunctionDecl *> callBack(Machine &m, const Argument &callable,
                                                  const std::vector<Area> &elements,
                                                  const clang::Expr *source, bool direct = true);

} // namespace hpdlc
