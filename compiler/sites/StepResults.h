// Follows the results of a step's reductions through its plain code.
#pragma once

#include "sites/TimeSteps.h"

namespace hpdlc {

/// While a batch runs in tiles, its reductions give only guesses. Those may decide whether the time loop goes
/// on, and whether a branch in `cuts` is taken, but no shared loop may depend on them. Returns the code that
/// needs more, if there is any.
const clang::Stmt *findNeedForResults(Program &program, const SiteIndex &sites,
                                      llvm::ArrayRef<const clang::Stmt *> step,
                                      llvm::ArrayRef<const clang::Stmt *> cuts);

} // namespace hpdlc
