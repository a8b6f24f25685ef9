// Takes each kind of loop statement apart into a test, a body and a step, for the rule in InnerLoops.cpp.
#include "effects/Expressions.h"
#include "effects/InnerLoops.h"
#include "effects/Lifetimes.h"
#include "effects/Statements.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdlc {

void runLoop(Machine &m, const Stmt *statement) {
  const Expr *test = nullptr, *advance = nullptr;
  const Stmt *body = nullptr, *tested = nullptr, *element = nullptr;
  if (const auto *loop = dyn_cast<ForStmt>(statement)) {
    run(m, loop->getInit());
    std::tie(tested, test, advance, body) =
        std::tuple(loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getInc(), loop->getBody());
  } else if (const auto *over = dyn_cast<CXXForRangeStmt>(statement)) {
    for (const Stmt *part : std::initializer_list<const Stmt *>{over->getInit(), over->getRangeStmt(),
                                                                over->getBeginStmt(), over->getEndStmt()})
      run(m, part);
    std::tie(element, test, advance, body) =
        std::tuple(over->getLoopVarStmt(), over->getCond(), over->getInc(), over->getBody());
  } else if (const auto *guarded = dyn_cast<WhileStmt>(statement)) {
    std::tie(tested, test, body) =
        std::tuple(guarded->getConditionVariableDeclStmt(), guarded->getCond(), guarded->getBody());
  } else {
    std::tie(body, advance) =
        std::pair(cast<DoStmt>(statement)->getBody(), cast<DoStmt>(statement)->getCond());
  }
  if (tested && cast<VarDecl>(cast<DeclStmt>(tested)->getSingleDecl())->needsDestruction(m.context))
    m.obstacle(Obstacle::Opaque, tested, Reason::UnfollowedStatement);
  const auto evaluateTest = [&] {
    run(m, tested);
    return test ? condition(m, test) : Sym(1);
  };
  const auto runBody = [&] {
    runScope(m, [&] {
      run(m, element);
      run(m, body);
    });
  };
  const auto runAdvance = [&] {
    if (!advance || !m.state.running()) return;
    if (!isa<DoStmt>(statement)) return runExpression(m, advance);
    const Sym again = condition(m, advance);
    State leaving = m.state;
    leaving.assume(negation(again));
    m.frame().targets.back().breaks.join(leaving);
    m.state.assume(again);
  };
  bool repeats = true;
  if (isa<DoStmt>(statement) && !advance->HasSideEffects(m.context) &&
      advance->EvaluateAsBooleanCondition(repeats, m.context) && !repeats) {
    m.frame().targets.emplace_back(); // The do { } while (0) of a macro.
    run(m, body);
    m.state.join(m.frame().targets.back().continues);
    m.state.join(m.frame().targets.back().breaks);
    m.frame().targets.pop_back();
    return;
  }
  m.tooComplex |= m.simpleOnly;
  if (m.state.running()) {
    if (!m.tooComplex) repeat(m, evaluateTest, runBody, runAdvance);
    return;
  }
  // Nothing falls into this loop, but a label inside it must not go unnoticed.
  const EffectLog::Mark mark = m.log.mark();
  run(m, body);
  if (m.state.running() || !m.log.accessesSince(mark).empty())
    m.log.add({Obstacle::Opaque, statement, Reason::JumpIntoLoop});
}

void forAllElements(Machine &m, const Value &array, const std::function<void()> &make) {
  const Machine::Snapshot before = m.snapshot();
  make();
  const auto changesMore = [&](const Access &one) {
    return one.kind != Access::Read && one.base != array.sym.base();
  };
  const auto hasChanged = [&](const auto &old) {
    const auto now = m.state.entries.find(old.first);
    return old.first.base != array.sym.base() &&
           (now == m.state.entries.end() || now->second.value.sym != old.second.value.sym);
  };
  if (llvm::none_of(m.log.accessesSince(before.log), changesMore) &&
      llvm::none_of(before.state.entries, hasChanged) &&
      (before.history.pointerHolders.contains(heap()) || !m.store.holdsPointers(heap())))
    return;
  m.restore(before);
  repeat(m, [] { return truth(Sym::unknown()); }, make, [] {});
}

} // namespace hpdlc
