#include "sites/LoopObstacles.h"

#include "dependence/Hints.h"

namespace hpdlc {

Refusal LoopObstacles::refusalForResize(const Obstacle &obstacle) const {
  const bool temporary =
      llvm::any_of(clauses.privates, [&](const Access &one) { return one.address() == obstacle.address; }) ||
      llvm::any_of(effects.obstacles, [&](const Obstacle &one) {
        return one.kind == Obstacle::Resizes && one.address == obstacle.address &&
               one.resize != Resize::Grows && one.resize != Resize::Other;
      });
  const std::string &function = obstacle.cause.words[0];
  if (obstacle.resize == Resize::Grows && !temporary && obstacle.address.invariant())
    return {{Reason::GrowsShared, function}, obstacle.source};
  return {
      {Reason::ReallocatesOuter, function}, obstacle.source, nullptr, containers.hintFor(obstacle.address)};
}

std::optional<Refusal> LoopObstacles::refusalFor(const Obstacle &obstacle) const {
  switch (obstacle.kind) {
  case Obstacle::Jump: return Refusal{{Reason::LeavesLoop, obstacle.cause.words[0]}, obstacle.source};
  case Obstacle::HiddenState:
    if (obstacle.address.has(Sym::Distinct) || effects.restartsHiddenState) break;
    return Refusal{{Reason::NotIndependent, obstacle.cause.text()}, obstacle.source};
  case Obstacle::Resizes: return refusalForResize(obstacle);
  case Obstacle::Unseen:
    if (!directive.writes) return refusalForUnseen(interpreter, obstacle);
    return std::nullopt;
  case Obstacle::Opaque:
  case Obstacle::Unshareable: break;
  }
  return Refusal{obstacle.cause, obstacle.source};
}

std::optional<Refusal> LoopObstacles::worst() const {
  for (const Access &write : effects.accesses) {
    if (write.kind == Access::Read) continue;
    if (llvm::is_contained(nest.variables, write.base))
      return Refusal{Reason::BodyChangesVariable, write.source};
    for (const Access &read : nest.fixed)
      if (write.isCell() && write.mayOverlap(read))
        return Refusal{Reason::BodyChangesBound, write.source, read.source};
  }
  std::optional<Refusal> found;
  for (const Obstacle &obstacle : effects.obstacles)
    if (auto refusal = refusalFor(obstacle)) keepWorst(found, *refusal);
  return found;
}

const clang::Stmt *LoopObstacles::readsAnything() const {
  if (effects.readsAnything || !directive.writes || directive.reads) return effects.readsAnything;
  const auto unseen = std::ranges::find(effects.obstacles, Obstacle::Unseen, &Obstacle::kind);
  return unseen == effects.obstacles.end() ? nullptr : unseen->source;
}

} // namespace hpdlc
