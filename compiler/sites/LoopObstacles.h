// What a shared loop does that no access describes, and whether that keeps it from being shared.
#pragma once

#include "dependence/Roles.h"
#include "sites/LoopContainers.h"
#include "sites/LoopNest.h"

namespace hpdlc {

struct LoopObstacles {
  const Interpreter &interpreter;
  const Directive &directive;
  const Effects &effects;
  const Clauses &clauses;
  const LoopNest &nest;
  const LoopContainers &containers;

  /// The gravest reason, if any. A body that changes its loop's variable or bound is one.
  std::optional<Refusal> worst() const;
  /// Code that may read any data, or null.
  const clang::Stmt *readsAnything() const;

private:
  std::optional<Refusal> refusalFor(const Obstacle &obstacle) const;
  Refusal refusalForResize(const Obstacle &obstacle) const;
};

} // namespace hpdlc
