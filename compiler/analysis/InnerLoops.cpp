// The interpreter's rule for loops. It finds which values a loop carries, then which of them advance by a
// fixed step, and last runs the body once with those as ranges. One rule thus covers counted loops, while
// loops, iterators and running offsets.
#include "analysis/Interpreter.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdl {

struct Interpreter::Loop {
  const std::function<Sym()> &test;
  const std::function<void()> &body, &advance;
};

/// What is not the same each time round.
struct Interpreter::Carried {
  struct Change {
    State::Entry entry;
    /// For a pointer, the arrays that it points into after some rounds.
    std::set<Sym> bases;
    /// How far it has moved since the loop began, and by how much in one round.
    Sym moved;
    std::optional<Sym> step;
    bool distinct = false;
  };
  std::map<Cell, Change> changes;
  std::set<Cell> lost;
  std::set<std::pair<Sym, const FieldDecl *>> dirty;
  /// A base newer than this, such as the row a[i], gets another name in each pass, so no later pass can ask
  /// of it.
  std::int64_t began = Sym::now();

  State apply(State state, const std::function<Value(const Change &)> &valueOf) const {
    for (const auto &[base, field] : dirty) state.clobber(base, field);
    for (const auto &[cell, change] : changes) (state.entries[cell] = change.entry).value = valueOf(change);
    for (const Cell &cell : lost) state.entries.erase(cell);
    return state;
  }
};

namespace {

constexpr std::size_t mostBases = 4;
constexpr std::int64_t mostUnrolled = 4;

void collectBases(Sym pointer, std::set<Sym> &bases) {
  const Sym base = pointer.base();
  if (base.is("select"))
    for (int arm : {1, 2}) collectBases(base.operands()[arm], bases);
  else if (base != 0)
    bases.insert(base);
}

/// `limit` is the last amount by which the variable may have moved for the test to hold.
std::optional<Sym> limitIn(Sym test, Sym moved, Sym step) {
  const bool negated = test.is("not");
  const Sym core = negated ? test.operands()[0] : test;
  if (!core.is("lt") && !core.is("ult") && !(core.is("eq") && negated)) return std::nullopt;
  Sym slack = withoutWraps(core.operands()[1] - core.operands()[0]);
  const auto sign = step.constant();
  if (core.is("eq")) {
    const auto rate = slack.coefficientOf(moved).constant();
    if (!sign || !rate) return std::nullopt;
    slack = slack * ((*rate < 0) == (*sign > 0) ? 1 : -1) - 1;
  } else {
    slack = negated ? slack * -1 : slack - 1;
  }
  // The loop goes on while slack >= 0.
  const auto rate = slack.coefficientOf(moved).constant();
  if (!rate || (*rate != 1 && *rate != -1) || (sign && (*sign > 0) != (*rate < 0))) return std::nullopt;
  const Sym rest = slack - moved * *rate;
  return *rate < 0 ? rest : rest * -1;
}

} // namespace

void Interpreter::runLoop(const Stmt *statement) {
  const Expr *test = nullptr, *advance = nullptr;
  const Stmt *body = nullptr, *tested = nullptr, *element = nullptr;
  if (const auto *loop = dyn_cast<ForStmt>(statement)) {
    run(loop->getInit());
    std::tie(tested, test, advance, body) =
        std::tuple(loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getInc(), loop->getBody());
  } else if (const auto *over = dyn_cast<CXXForRangeStmt>(statement)) {
    for (const Stmt *part : std::initializer_list<const Stmt *>{over->getInit(), over->getRangeStmt(),
                                                                over->getBeginStmt(), over->getEndStmt()})
      run(part);
    std::tie(element, test, advance, body) =
        std::tuple(over->getLoopVarStmt(), over->getCond(), over->getInc(), over->getBody());
  } else if (const auto *guarded = dyn_cast<WhileStmt>(statement)) {
    std::tie(tested, test, body) =
        std::tuple(guarded->getConditionVariableDeclStmt(), guarded->getCond(), guarded->getBody());
  } else {
    std::tie(body, advance) =
        std::pair(cast<DoStmt>(statement)->getBody(), cast<DoStmt>(statement)->getCond());
  }
  const auto evaluateTest = [&] {
    run(tested);
    return test ? condition(test) : Sym(1);
  };
  const auto runBody = [&] {
    run(element);
    run(body);
  };
  const auto runAdvance = [&] {
    if (!advance || !state_.running()) return;
    if (!isa<DoStmt>(statement)) return runExpression(advance);
    const Sym again = condition(advance);
    State leaving = state_;
    leaving.assume(negation(again));
    frame().targets.back().breaks.join(leaving);
    state_.assume(again);
  };
  bool repeats = true;
  if (isa<DoStmt>(statement) && advance->EvaluateAsBooleanCondition(repeats, context_) && !repeats) {
    frame().targets.emplace_back(); // The do { } while (0) of a macro.
    run(body);
    state_.join(frame().targets.back().continues);
    state_.join(frame().targets.back().breaks);
    frame().targets.pop_back();
    return;
  }
  tooComplex_ |= systemCall_ != nullptr;
  if (state_.running()) {
    if (!systemCall_) repeat(evaluateTest, runBody, runAdvance);
    return;
  }
  // Nothing falls into this loop, but a label inside it must not go unnoticed.
  const std::size_t accesses = effects_.accesses.size();
  run(body);
  if (state_.running() || effects_.accesses.size() != accesses)
    effects_.obstacles.push_back({Obstacle::Opaque, statement, "a jump enters a loop"});
}

/// Leaves state_ as it is when the body comes round again, and returns the state on leaving the loop.
State Interpreter::runPass(const Loop &loop, const State &head, std::optional<Sym> replacement, Sym &test,
                           bool &cut) {
  state_ = head;
  test = loop.test();
  State leaving = state_;
  leaving.assume(negation(test));
  state_.assume(replacement.value_or(test));
  const std::size_t inside = state_.path.size();
  frame().targets.emplace_back();
  loop.body();
  state_.join(frame().targets.back().continues);
  loop.advance();
  cut =
      state_.flow == State::Jumped || state_.path.size() != inside || frame().targets.back().breaks.running();
  leaving.join(frame().targets.back().breaks);
  frame().targets.pop_back();
  return leaving;
}

bool Interpreter::learnCarried(const State &head, const State &end, Carried &carried) const {
  if (!end.running()) return false;
  bool grew = false;
  for (const auto &place : end.dirty)
    grew |= !place.first.newerThan(carried.began) && !head.dirty.contains(place) &&
            carried.dirty.insert(place).second;
  for (const auto &[cell, entry] : head.entries)
    if (cell.base.kind() == Sym::Local && !end.entries.contains(cell))
      grew |= carried.lost.insert(cell).second;
  for (const auto &[cell, entry] : end.entries) {
    const auto before = head.entries.find(cell);
    const bool fresh = before == head.entries.end();
    if (entry.value.sym.name() == "real" || (fresh && cell.base.kind() == Sym::Local)) continue;
    if (fresh ? cell.base.newerThan(carried.began) : before->second.value.sym == entry.value.sym) continue;
    const auto [at, added] = carried.changes.try_emplace(cell);
    Carried::Change &change = at->second;
    if (added) {
      change.entry = fresh ? entry : before->second;
      if (fresh && !head.isDirty(cell.base, entry.field))
        change.entry.value = entry.initial;
      else if (fresh)
        change.entry.value = entry.initial.base() == 0 ? Sym::unknown() : Sym::unknownPointer();
      collectBases(change.entry.value.sym, change.bases);
    }
    const std::size_t bases = change.bases.size();
    if (bases <= mostBases) collectBases(entry.value.sym, change.bases);
    change.distinct |= entry.value.sym.has(Sym::Distinct);
    change.entry.value.holes |= entry.value.holes;
    if (change.entry.value.field != entry.value.field) change.entry.value.field = nullptr;
    grew |= added || change.bases.size() != bases;
  }
  return grew;
}

void Interpreter::repeat(const std::function<Sym()> &test, const std::function<void()> &body,
                         const std::function<void()> &advance) {
  const Loop loop{test, body, advance};
  const Snapshot start = snapshot();
  const std::int64_t began = Sym::now();
  const int depth = ++loopDepth_;
  const Sym distinct = Sym::real(Sym::atom(Sym::Index, "", nullptr, 0, false));
  Carried carried;
  auto anywhere = [&](const Carried::Change &change) -> Value {
    Value value = change.entry.value;
    std::set<Sym> own;
    collectBases(value.sym, own);
    if (change.bases != own) {
      // A pointer that was loaded in an earlier round has an address from that round.
      const bool followable = change.bases.size() <= mostBases &&
                              llvm::none_of(change.bases, [&](Sym base) { return base.newerThan(began); });
      value.sym = followable ? *change.bases.begin() : Sym::unknownPointer();
      if (followable)
        for (Sym base : change.bases) value.sym = choice(value.sym, base);
    }
    return value + change.moved;
  };

  Sym condition;
  bool cut = false;
  State head, leaving;
  probing_++;
  for (bool grew = true; grew && fuel_ > 0;) {
    restore(start);
    for (auto &[cell, change] : carried.changes)
      change.moved = Sym::unknown(change.distinct ? distinct : Sym(0));
    head = carried.apply(start.state, anywhere);
    const std::size_t pointerHolders = holdsPointers_.size();
    leaving = runPass(loop, head, std::nullopt, condition, cut);
    grew = learnCarried(head, state_, carried) ||
           (holdsPointers_.size() != pointerHolders && !carried.changes.empty());
  }
  probing_--;

  // The variables that advance evenly, and the one of them that the test bounds.
  const Carried::Change *counter = nullptr;
  Sym limit = Sym::unknown();
  std::vector<Sym> conjuncts;
  State tested;
  tested.assume(condition);
  for (auto &[cell, change] : carried.changes) {
    const auto end = state_.entries.find(cell);
    if (!state_.running() || end == state_.entries.end() || carried.lost.contains(cell)) continue;
    const Sym after = end->second.value.sym, before = head.entries.at(cell).value.sym;
    const bool wraps = after.kind() == Sym::Apply && after.name().starts_with("wrap_");
    const Sym step = (wraps ? after.operands()[0] : after) - before;
    if (after.base() != before.base() || before != change.entry.value.sym + change.moved ||
        step.newerThan(began) || step == 0)
      continue;
    for (Sym part : tested.path)
      if (auto bound = counter ? std::nullopt : limitIn(part, change.moved, step);
          bound && !bound->newerThan(began))
        std::tie(counter, limit) = std::pair(&change, *bound);
    if (!wraps || counter == &change) change.step = step;
  }
  const bool complete = counter && tested.path.size() == 1 && !cut;

  Sym counted = 0, rounds = Sym::unknown(), runs = truth(Sym::unknown());
  if (counter) {
    // Of two ways to write the range, take the one in which each varying value stands once.
    const Sym first = counter->entry.value.sym.offset(), step = *counter->step;
    counted = !first.invariant() && limit.invariant() ? Sym::range(0, limit, step, depth)
                                                      : Sym::range(first, first + limit, step, depth) - first;
    rounds = Sym::apply("div", {limit, step});
    const Sym some = negation(Sym::apply("lt", {step.constant().value_or(1) > 0 ? limit : limit * -1, 0}));
    runs = some.constant()   ? some
           : step.constant() ? Sym::apply("runs", {some, counted})
                             : Sym::apply("runs", {1, counted});
  }
  // A short loop that builds a subscript, one dimension at a time, is simply run.
  const bool builds = llvm::any_of(carried.changes, [&](const auto &change) {
    const auto end = state_.entries.find(change.first);
    return change.first.base.kind() == Sym::Local && !change.second.step && end != state_.entries.end() &&
           end->second.value.sym.coefficientOf(change.second.moved) != 0;
  });
  if (builds && complete && runs == 1 && rounds.constant().value_or(mostUnrolled) < mostUnrolled) {
    restore(start);
    for (std::int64_t left = *rounds.constant(); left >= 0; left--)
      runPass(loop, State(state_), std::nullopt, condition, cut);
    test();
    loopDepth_--;
    return;
  }
  const Sym round = Sym::range(0, rounds, 1, depth);
  State end = state_;
  // An outer loop that is still probing needs only the state after this one.
  if (!probing_ && fuel_ > 0) {
    restore(start);
    head = carried.apply(start.state, [&](const Carried::Change &change) {
      if (!change.step) return anywhere(change);
      return change.entry.value + (&change == counter ? counted : round * *change.step);
    });
    Sym finalTest;
    bool finalCut = false;
    // The test itself runs once more than the body, and may touch memory.
    runPass(loop, head, counter ? std::optional(runs) : std::nullopt, finalTest, finalCut);
    if (counter) {
      state_ = carried.apply(start.state, [&](const Carried::Change &change) {
        return change.step && complete ? change.entry.value + (rounds + 1) * *change.step : anywhere(change);
      });
      const std::size_t accesses = effects_.accesses.size();
      test();
      state_ = start.state;
      test();
      markPartial(accesses);
    }
    if (!complete) markPartial(start.accesses);
  }
  loopDepth_--;

  // What leaves by return or goto was last seen with the ranges of this loop, which mean nothing outside it.
  auto blur = [&](State &state) {
    if (!state.running() || !cut) return;
    state.blurPath(std::ranges::mismatch(state.path, start.state.path).in1 - state.path.begin());
    for (auto &[cell, entry] : state.entries)
      entry.value.sym = entry.value.sym.rewrite([&](Sym atom) {
        return atom.kind() == Sym::Range && atom.tag() == depth ? choice(atom, atom.operands()[0]) : atom;
      });
  };
  blur(frame().returns);
  for (auto &[label, state] : frame().gotos) blur(state);

  state_ = std::move(leaving);
  if (!state_.running()) {
    state_.flow = State::Jumped;
    return;
  }
  const bool leavesFunction = frame().returns.running() != start.returns.running() ||
                              frame().returns.path != start.returns.path || !frame().gotos.empty();
  state_.path = start.state.path;
  if (cut && (leavesFunction || frames_.size() == 1))
    state_.assume(leavesFunction || mode_ == Replicated ? truth(Sym::unknown()) : Sym(1));
  for (const auto &[cell, change] : carried.changes) {
    const auto entry = state_.entries.find(cell);
    if (entry == state_.entries.end() || !change.step || !complete || !counter->step->constant()) continue;
    // After a whole loop, the variables that advance evenly are known.
    const Sym step = *counter->step, size = *step.constant() > 0 ? step : step * -1;
    const Sym total =
        Sym::apply("max", {0, Sym::apply("div", {(step == size ? limit : limit * -1) + size, size})});
    entry->second.value.sym = entry->second.value.sym.rewrite(
        [&](Sym atom) { return atom == change.moved ? total * *change.step : atom; });
  }
  if (end.running()) {
    state_.dirty.insert(end.dirty.begin(), end.dirty.end());
    const Written most = runs == 1 && complete ? Written::Yes : Written::Usually;
    for (const auto &[cell, definition] : end.definitions) {
      State::Definition &mine = state_.definitions[cell];
      mine = {std::max(mine.size, definition.size), std::max(mine.level, std::min(definition.level, most))};
    }
    // Real numbers are not followed round the loop, but they may have come to depend on the iteration.
    for (auto &[cell, entry] : state_.entries)
      if (const auto last = end.entries.find(cell);
          last != end.entries.end() && entry.value.sym.name() == "real")
        entry.value = select(Sym::unknown(), entry.value, last->second.value);
  }
}

} // namespace hpdl
