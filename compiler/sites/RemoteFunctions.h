// A worker never runs `main`, so a remote function must depend on nothing but what is sent to it.
#pragma once

#include "effects/Models.h"
#include "sites/Facts.h"

namespace hpdlc {

/// Fills in the needs of each remote function, and reports what cannot travel. With `awaitsLink`, one that
/// uses what only the link can show is left without.
void checkRemoteFunctions(Linkage &linkage, llvm::ArrayRef<UnitToAnalyse> units, const Models &models,
                          bool awaitsLink);

} // namespace hpdlc
