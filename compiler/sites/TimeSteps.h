// Finds the loops whose steps the runtime may run several at a time (docs/internals/time-tiling.md).
#pragma once

#include "sites/Scope.h"

namespace hpdlc {

using SiteIndex = llvm::DenseMap<const Directive *, const DirectiveSite *>;

/// Call it once every function has its directives' sites, since a step may run those of its callees.
std::vector<TimeLoop> findTimeLoops(Scope &scope, const SiteIndex &sites);

} // namespace hpdlc
