#include "effects/EffectLog.h"

namespace hpdlc {

void EffectLog::rollBack(const Mark &mark) {
  std::vector<Obstacle> &obstacles = effects_.obstacles;
  HPDLC_ASSERT(mark.accesses <= effects_.accesses.size() && mark.obstacles <= obstacles.size());
  dropAccessesSince(mark);
  obstacles.erase(obstacles.begin() + mark.obstacles, obstacles.end());
  effects_.printings.resize(mark.printings);
  effects_.searches.resize(mark.searches);
  summaries.resize(mark.summaries);
  static_cast<Behaviour &>(effects_) = mark.behaviour;
  if (givenUp_) add(*givenUp_);
}

Effects EffectLog::takeSince(const Mark &mark) {
  Effects taken;
  taken.accesses = accessesSince(mark).vec();
  taken.obstacles = obstaclesSince(mark).vec();
  rollBack(mark);
  return taken;
}

std::vector<Obstacle> EffectLog::takeObstaclesSince(const Mark &mark, Reason reason) {
  std::vector<Obstacle> &all = effects_.obstacles;
  const auto first = std::stable_partition(all.begin() + mark.obstacles, all.end(),
                                           [&](const Obstacle &one) { return one.cause.reason != reason; });
  std::vector<Obstacle> taken(first, all.end());
  all.erase(first, all.end());
  return taken;
}

void EffectLog::markPartial(const Mark &since, bool alike) {
  for (Access &access : accessesSince(since)) {
    access.alike = alike && (access.alike || !access.partial);
    access.partial = true;
  }
}

void EffectLog::markCopy(const Mark &since, const clang::Expr *source,
                         std::optional<std::pair<Sym, Sym>> fromTo) {
  const llvm::MutableArrayRef<Access> accesses = accessesSince(since);
  const auto isSource = [&](const Access &one) { return one.kind == Access::Read && one.source == source; };
  if (llvm::count_if(accesses, isSource) != 1 || accesses.back().kind != Access::Write ||
      llvm::any_of(accesses.drop_back(), [](const Access &one) { return one.kind != Access::Read; }))
    return;
  Access &read = *llvm::find_if(accesses, isSource);
  const Access &write = accesses.back();
  const auto [from, to] = fromTo.value_or(std::pair{read.address(), write.address()});
  if (from.base() == read.base && to.base() == write.base && read.base.invariant() &&
      write.base.invariant() && (to.offset() - from.offset()).invariant() && read.width == write.width &&
      read.path == write.path && !read.cannotTravel && !write.cannotTravel && !read.amidPointers &&
      !write.amidPointers)
    read.copiedTo = write.address();
}

void EffectLog::giveUp(const Obstacle &obstacle) { add(givenUp_.emplace(obstacle)); }

void EffectLog::addReadOfAnything(const clang::Stmt *source) {
  if (!effects_.readsAnything) effects_.readsAnything = source;
}

void EffectLog::addThrow(const clang::Stmt *source) {
  effects_.throws = source;
  addExternal();
}

void EffectLog::addLibraryThrow(const clang::Stmt *source) {
  effects_.mayThrow = source;
  addExternal();
}

void EffectLog::catchSince(const Mark &mark) {
  effects_.throws = mark.behaviour.throws;
  effects_.mayThrow = mark.behaviour.mayThrow;
}

void EffectLog::addProxiedCall() {
  effects_.proxied = true;
  addExternal();
}

} // namespace hpdlc
