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

void EffectLog::markPartial(const Mark &since, bool alike) {
  for (Access &access : accessesSince(since)) {
    access.alike = alike && (access.alike || !access.partial);
    access.partial = true;
  }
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
