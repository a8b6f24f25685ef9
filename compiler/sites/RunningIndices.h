// Variables that every iteration of a shared loop moves on by a step that is known beforehand, as in `at +=
// 2`.
#pragma once

#include "dependence/Roles.h"
#include "sites/LoopNest.h"

namespace hpdlc {

struct RunningIndex {
  /// An integer, a pointer or an iterator.
  const clang::VarDecl *variable;
  /// What an iteration adds; in bytes for a pointer. It may be linear in the loop's index.
  Sym step;
  /// It may wrap around at the limits of its type.
  bool wraps;
};

/// The variables that could be running indices: the iteration that has been run reads them first, and changes
/// them.
std::vector<const clang::VarDecl *> carriedVariables(const Interpreter &iteration);
/// Runs an iteration again, to see which of those are.
std::vector<RunningIndex> findRunningIndices(Scope &scope, const Directive &directive,
                                             llvm::ArrayRef<const clang::VarDecl *> carried);

/// Gives it the value with which an iteration starts.
void bindRunningIndex(Interpreter &interpreter, const RunningIndex &running, const LoopNest &nest);
/// Removes its accesses, and gives the role that stands for them.
Role takeRunningIndex(Interpreter &interpreter, const RunningIndex &running, std::vector<Access> &accesses);

} // namespace hpdlc
