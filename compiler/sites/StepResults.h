// Follows the results of a step's reductions through its plain code.
#pragma once

#include "sites/TimeSteps.h"

namespace hpdlc {

/// The variables that the iterations of each shared loop read, by whatever way.
using LoopReads = std::multimap<const DirectiveSite *, const clang::VarDecl *>;

struct NeedForResults {
  /// The code that needs more than a guess, if there is any.
  const clang::Stmt *culprit = nullptr;
  /// A guess may lead to steps that the program never reaches.
  bool steers = false;
};

/// While a batch runs in tiles, its reductions give only guesses. Those may decide whether the time loop goes
/// on, and whether a branch in `cuts` is taken, but no shared loop may depend on them. The last part of the
/// step is its condition.
NeedForResults findNeedForResults(Program &program, const SiteIndex &sites, const LoopReads &reads,
                                  llvm::ArrayRef<const clang::Stmt *> step,
                                  llvm::ArrayRef<const clang::Stmt *> cuts);

} // namespace hpdlc
