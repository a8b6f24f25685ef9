// Finds the loops whose steps the runtime may run several at a time (docs/internals/time-tiling.md).
#pragma once

#include "sites/Scope.h"

namespace hpdlc {

/// By the statement that stands for the directive, or by the loop if it has none.
using SiteIndex = llvm::DenseMap<const clang::Stmt *, const DirectiveSite *>;

/// Call it once every function has its directives' sites, since a step may run those of its callees.
std::vector<TimeLoop> findTimeLoops(Scope &scope, const SiteIndex &sites);

} // namespace hpdlc
