// Collects effects as the code is interpreted. All that was logged since a mark can be taken back.
#pragma once

#include "effects/Effects.h"

#include <llvm/ADT/ArrayRef.h>

namespace hpdlc {

/// A recursive call whose effects are logged, and stand for those of other calls too.
struct Summary {
  const clang::FunctionDecl *function;
  std::vector<Value> arguments;
  /// For each argument, whether it stands for any number, or for any place in its array.
  std::vector<bool> arbitrary;
};

class EffectLog {
public:
  struct Mark {
    std::size_t accesses, obstacles, printings, searches, summaries;
    Behaviour behaviour;
  };

  const Effects &effects() const { return effects_; }
  Mark mark() const {
    return {effects_.accesses.size(), effects_.obstacles.size(), effects_.printings.size(),
            effects_.searches.size(), summaries.size(),          effects_};
  }
  void rollBack(const Mark &mark);
  /// Rolls back, and returns the accesses and obstacles that this removes.
  Effects takeSince(const Mark &mark);
  void dropAccessesSince(const Mark &mark) { effects_.accesses.resize(mark.accesses); }
  /// Removes and returns those with this reason.
  std::vector<Obstacle> takeObstaclesSince(const Mark &mark, Reason reason);

  /// A rule may add what it knows to the accesses of the code that it has just run.
  llvm::MutableArrayRef<Access> accessesSince(const Mark &mark) {
    return llvm::MutableArrayRef(effects_.accesses).drop_front(mark.accesses);
  }
  llvm::ArrayRef<Obstacle> obstaclesSince(const Mark &mark) const {
    return llvm::ArrayRef(effects_.obstacles).drop_front(mark.obstacles);
  }
  bool externalSince(const Mark &mark) const { return effects_.externals > mark.behaviour.externals; }
  /// With `alike`, the reason is the same in every iteration.
  void markPartial(const Mark &since, bool alike = false);

  /// The code since the mark has done nothing with the values of `source` but store them in order, from the
  /// address `from` at `to`. By default those are the addresses of the two accesses.
  void markCopy(const Mark &since, const clang::Expr *source, std::optional<std::pair<Sym, Sym>> fromTo = {});

  void add(Access access) { effects_.accesses.push_back(std::move(access)); }
  void add(Obstacle obstacle) { effects_.obstacles.push_back(std::move(obstacle)); }
  void add(Printing printing) { effects_.printings.push_back(printing); }
  void add(Search search) { effects_.searches.push_back(std::move(search)); }
  /// An obstacle that no rollback removes, because nothing after it was interpreted.
  void giveUp(const Obstacle &obstacle);
  void addExternal() { effects_.externals++; }
  void addReadOfAnything(const clang::Stmt *source);
  void addNeedForClosedData(const clang::Stmt *source) { effects_.needsClosedData = source; }
  void addThrow(const clang::Stmt *source);
  void addLibraryThrow(const clang::Stmt *source);
  void addUseOfErrno() { effects_.usesErrno = true; }
  void addRareThrow() { effects_.rarelyThrows = true; }
  /// A handler catches whatever the code since the mark throws.
  void catchSince(const Mark &mark);
  void addDirectiveCalls(int count) { effects_.directiveCalls += count; }
  void addProxiedCall();
  void addThreadQuery() { effects_.asksThread = true; }
  void addNeedForLink() { effects_.needsLink = true; }
  void addUseOfLink() { effects_.usesLink = true; }
  void addRepetition() { effects_.repeats = true; }
  void addDerailing() { effects_.mayDerail = true; }
  void addRestart() { effects_.restartsHiddenState = true; }

  /// Those within the current call that the analysed code itself has made.
  std::vector<Summary> summaries;

private:
  Effects effects_;
  std::optional<Obstacle> givenUp_;
};

} // namespace hpdlc
