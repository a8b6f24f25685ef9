#include "effects/InnerLoops.h"

#include "effects/Prefixes.h"

namespace hpdlc {

namespace {

struct Loop {
  const std::function<Sym()> &test;
  const std::function<void()> &body, &advance;
};

/// What is not the same each time round.
struct Carried {
  struct Change {
    State::Entry entry;
    /// For a pointer, the arrays that it points into after some rounds. One of them is 0 if it may be null.
    std::set<Sym> bases;
    /// How far it has moved since the loop began, and by how much in one round.
    Sym moved;
    std::optional<Sym> step;
    bool distinct = false;
    /// Holds all its values, if it only ever takes those of the counter.
    std::optional<Sym> picked;
  };
  std::map<Cell, Change> changes;
  std::set<Cell> lost;
  std::set<std::pair<Sym, Member>> dirty;
  /// A base newer than this, such as the row a[i], gets another name in each pass, so no later pass can ask
  /// of it.
  std::int64_t began = Sym::now();
  Lists lists;

  State apply(State state, const std::function<Value(const Change &)> &valueOf) const {
    const std::set<Sym> texts = state.texts;
    for (const auto &[base, field] : dirty) state.clobber(base, field);
    state.texts = texts;
    for (const auto &[cell, change] : changes) (state.entries[cell] = change.entry).value = valueOf(change);
    for (const Cell &cell : lost) state.entries.erase(cell);
    lists.assumeIn(state);
    return state;
  }
};

constexpr std::size_t mostBases = 4;
constexpr std::int64_t mostUnrolled = 4;
constexpr int mostPasses = 200;

void collectBases(Sym pointer, std::set<Sym> &bases) {
  const Sym base = pointer.base();
  if (base.is(Fn::Select))
    for (int arm : {1, 2}) collectBases(base.operands()[arm], bases);
  else
    bases.insert(base);
}

/// `limit` is the last amount by which the variable may have moved for the test to hold.
std::optional<Sym> limitIn(Sym test, Sym moved, Sym step) {
  const bool negated = test.is(Fn::Not);
  const Sym core = negated ? test.operands()[0] : test;
  if (!core.is(Fn::Lt) && !core.is(Fn::Ult) && !(core.is(Fn::Eq) && negated)) return std::nullopt;
  Sym slack = withoutWraps(core.operands()[1] - core.operands()[0]);
  const auto sign = step.constant();
  if (core.is(Fn::Eq)) {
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

/// The test without a `!` around it.
Sym coreOf(Sym test) { return test.is(Fn::Not) ? test.operands()[0] : test; }

bool comparesUnsigned(Sym test) {
  const Sym core = coreOf(test);
  return core.is(Fn::Ult) || (core.is(Fn::Lt) && withoutWraps(core) != core);
}

/// For a loop that also has another way out. An unsigned bound such as `npos` looks negative, and is huge.
Sym withHugeBounds(Sym limit, Sym test, Sym moved) {
  const Sym bound = withoutWraps(coreOf(test).operands()[test.is(Fn::Not) ? 0 : 1]);
  if (!comparesUnsigned(test) || bound.coefficientOf(moved) != 0 || bound.has(Sym::Uncertain)) return limit;
  return select(Sym::apply(Fn::Lt, {bound, 0}), Sym(hugeCount), limit);
}

/// For a counter that is tested with `!=`, and may start beyond its bound, or as an integer step over it.
Sym withBoundPassed(Sym limit, std::int64_t step, bool isPointer) {
  const std::int64_t sign = step > 0 ? 1 : -1;
  if (step != sign && !isPointer) return sign * hugeCount;
  return select(Sym::apply(Fn::Lt, {limit * sign, -1}), Sym(sign * hugeCount), limit);
}

/// For a variable such as the place of a maximum, which each round leaves as it was or sets from the counter:
/// what it is then set to, less how far the counter has moved.
bool findPicks(Sym after, Sym before, Sym moved, std::int64_t began, std::set<Sym> &picks) {
  if (after == before) return true;
  if (after.is(Fn::Select))
    return findPicks(after.operands()[1], before, moved, began, picks) &&
           findPicks(after.operands()[2], before, moved, began, picks);
  picks.insert(after - moved);
  return !(after - moved).newerThan(began) && after.base() == 0;
}

bool mayBeNegative(Sym value) {
  return llvm::any_of(withoutWraps(value).terms(),
                      [](const Sym::Term &term) { return term.coefficient < 0; });
}

/// As in `i + shift`, where an unsigned `shift` may stand for a negative number.
bool hasVariableShift(Sym value) {
  return !value.invariant() && llvm::any_of(withoutWraps(value).terms(), [](const Sym::Term &term) {
    return !term.factors.empty() && llvm::all_of(term.factors, [](Sym factor) { return factor.invariant(); });
  });
}

} // namespace

/// Leaves m.state as it is when the body comes round again, and returns the state on leaving the loop.
static State runPass(Machine &m, const Loop &loop, const State &head, std::optional<Sym> replacement,
                     Sym &test, bool &cut) {
  m.state = head;
  test = loop.test();
  State leaving = m.state;
  leaving.assume(negation(test));
  m.state.assume(replacement.value_or(test));
  const std::size_t inside = m.state.path.size();
  m.frame().targets.emplace_back();
  loop.body();
  m.state.join(m.frame().targets.back().continues);
  loop.advance();
  cut = m.state.flow == State::Jumped || m.state.path.size() != inside ||
        m.frame().targets.back().breaks.running();
  leaving.join(m.frame().targets.back().breaks);
  m.frame().targets.pop_back();
  return leaving;
}

static bool learnCarried(const State &head, const State &end, Carried &carried) {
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
    if (fresh && cell.base.kind() == Sym::Local) continue;
    if (entry.value.sym.isReal() && (fresh || before->second.value.sym.isReal())) continue;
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
    change.entry.value.amidPointers |= entry.value.amidPointers;
    if (change.entry.value.field != entry.value.field) change.entry.value.field = nullptr;
    grew |= added || change.bases.size() != bases;
  }
  return grew;
}

void repeat(Machine &m, const std::function<Sym()> &test, const std::function<void()> &body,
            const std::function<void()> &advance) {
  const Loop loop{test, body, advance};
  m.log.addRepetition();
  Machine::Snapshot start = m.snapshot();
  // Each pass starts afresh, but from what the history of earlier rounds has left.
  const auto rewind = [&] {
    start.history = m.store.history;
    m.restore(start);
  };
  const std::int64_t began = Sym::now();
  const int depth = ++m.loopDepth;
  m.loops.resize(depth);
  m.loops.back() = ++m.loopsBegun;
  const Sym distinct = Sym::real(Sym::atom(Sym::Index, "", nullptr, 0, false));
  Carried carried;
  auto anywhere = [&](const Carried::Change &change) -> Value {
    Value value = change.entry.value;
    if (change.picked) {
      value.sym = *change.picked;
      return value;
    }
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
  m.probing++;
  int passes = 0;
  for (bool grew = true; grew && m.fuel > 0;) {
    if (++passes > mostPasses) m.fuel = 1; // The next expression gives up.
    rewind();
    for (auto &[cell, change] : carried.changes)
      change.moved = Sym::unknown(change.distinct ? distinct : Sym(0));
    head = carried.apply(start.state, anywhere);
    const std::size_t pointerHolders = m.store.history.pointerHolders.size();
    leaving = runPass(m, loop, head, std::nullopt, condition, cut);
    grew = learnCarried(head, m.state, carried) || m.store.history.pointerHolders.size() != pointerHolders ||
           m.store.history.exposed.size() != start.history.exposed.size();
    grew |= carried.lists.verify(m, head);
    for (const auto &[cell, change] : carried.changes)
      grew |= carried.lists.suspect(m, start, head, {cell, change.entry.value.sym}, change.moved, condition);
  }
  m.probing--;

  // The variables that advance evenly, and the one of them that the test bounds.
  const Carried::Change *counter = nullptr;
  Sym limit = Sym::unknown();
  Sym bounding;
  bool counterWraps = false;
  State tested;
  tested.assume(condition);
  const bool hasOtherExit = cut || tested.path.size() != 1, mayEnd = m.log.externalSince(start.log);
  for (auto &[cell, change] : carried.changes) {
    const auto end = m.state.entries.find(cell);
    // Without fuel, the last pass may have found a change that no pass has started from.
    if (!m.state.running() || m.fuel <= 0 || end == m.state.entries.end() || carried.lost.contains(cell))
      continue;
    const Sym after = end->second.value.sym, before = head.entries.at(cell).value.sym;
    const bool wraps = after.is(Fn::Wrap);
    const Sym step = (wraps ? after.operands()[0] : after) - before;
    if (after.base() != before.base() || before != change.entry.value.sym + change.moved ||
        step.newerThan(began) || step == 0)
      continue;
    for (Sym part : tested.path) {
      // A narrow counter may wrap round on its way to the bound, or never reach it.
      if (wraps && after.type().bits() < 32 &&
          (coreOf(part).is(Fn::Eq) || (step != 1 && step != -1) || hasOtherExit))
        continue;
      if (auto bound = counter ? std::nullopt : limitIn(part, change.moved, step);
          bound && !bound->newerThan(began))
        std::tie(counter, limit, bounding, counterWraps) = std::tuple(&change, *bound, part, wraps);
    }
    if (!wraps || counter == &change) change.step = step;
  }
  const Sym origin = counter ? counter->entry.value.sym : Sym(0);
  const bool isUnequal = counter && coreOf(bounding).is(Fn::Eq), isPointer = origin.base() != 0;
  // As the counters of a ring buffer do.
  const bool wrapsRound = isUnequal && counterWraps && origin != 0 && counter->step == Sym(1);
  const bool complete = counter && !hasOtherExit && !wrapsRound && !(isUnequal && !isPointer && mayEnd);
  if (isUnequal && !complete) limit = withBoundPassed(limit, *counter->step->constant(), isPointer);
  const bool upwards = counter && limitIn(bounding, counter->moved, 1),
             isUnsigned = counter && comparesUnsigned(bounding);
  if (upwards && (!complete || mayEnd)) limit = withHugeBounds(limit, bounding, counter->moved);
  if (isUnsigned && !upwards && !complete && !origin.has(Sym::Uncertain))
    limit = select(Sym::apply(Fn::Lt, {withoutWraps(origin), 0}), Sym(-hugeCount), limit);
  // If the lower end of an unsigned range is below zero, it has wrapped round, and the loop does not run.
  const bool mayBeSkipped =
      isUnsigned && (mayBeNegative(upwards ? origin : origin + limit) ||
                     (upwards && !isPointer && coreOf(bounding).is(Fn::Ult) && hasVariableShift(origin)));

  Sym counted = 0, rounds = Sym::unknown(), runs = truth(Sym::unknown());
  if (counter) {
    // Of two ways to write the range, take the one in which each varying value stands once.
    const Sym first = counter->entry.value.sym.offset(), step = *counter->step;
    counted = !first.invariant() && limit.invariant() ? Sym::range(0, limit, step, depth)
                                                      : Sym::range(first, first + limit, step, depth) - first;
    rounds = Sym::apply(Fn::Div, {limit, step});
    const Sym some = negation(Sym::apply(Fn::Lt, {step.constant().value_or(1) > 0 ? limit : limit * -1, 0}));
    runs = some.constant() ? some : step.constant() ? Sym::runs(some, counted) : Sym::runs(1, counted);
    // With a step of the wrong sign, the loop can only be valid if it does not run.
    if (!step.constant()) runs = both(Sym::apply(Fn::Lt, {0, upwards ? step : step * -1}), runs);
    // An unsigned start may be a variable that has wrapped below zero, and so lies beyond the bound.
    if (upwards && coreOf(bounding).is(Fn::Ult) && !isPointer && first.invariant() && !first.constant()) {
      const Sym isBeyond = both(Sym::apply(Fn::Lt, {first, 0}), Sym::apply(Fn::Lt, {-2, first + limit}));
      if (!isBeyond.constant()) runs = both(Sym::runs(negation(isBeyond), 0), runs);
    }
  }
  for (auto &[cell, change] : carried.changes) {
    if (!complete || mayBeSkipped || !counter->step->constant() || change.step ||
        carried.lost.contains(cell) || cell.base.kind() != Sym::Local || change.entry.value.sym.base() != 0 ||
        !m.state.entries.contains(cell))
      continue;
    std::set<Sym> picks;
    const Sym before = change.entry.value.sym + change.moved;
    if (head.entries.at(cell).value.sym != before ||
        !findPicks(m.state.entries.at(cell).value.sym, before, counter->moved, began, picks) ||
        picks.size() != 1)
      continue;
    // One that has no value yet is used only if some round has given it one.
    const Sym initial = change.entry.value.sym;
    const bool isUnset = initial.kind() == Sym::Unknown && initial.key() != nullptr;
    change.picked = select(Sym::unknown(change.distinct ? distinct : Sym(0)),
                           isUnset ? *picks.begin() : initial, *picks.begin() + counted);
    if (const auto left = leaving.entries.find(cell);
        left != leaving.entries.end() && left->second.value.sym == before)
      left->second.value.sym = *change.picked;
  }
  // A short loop that builds a subscript, one dimension at a time, is simply run.
  const bool builds = llvm::any_of(carried.changes, [&](const auto &change) {
    const auto end = m.state.entries.find(change.first);
    return change.first.base.kind() == Sym::Local && !change.second.step && end != m.state.entries.end() &&
           end->second.value.sym.coefficientOf(change.second.moved) != 0;
  });
  if (builds && complete && runs == 1 && rounds.constant().value_or(mostUnrolled) < mostUnrolled) {
    rewind();
    for (std::int64_t left = *rounds.constant(); left >= 0; left--)
      runPass(m, loop, State(m.state), std::nullopt, condition, cut);
    test();
    m.loopDepth--;
    return;
  }
  const Sym round = Sym::range(0, rounds, 1, depth);
  State end = m.state;
  // An outer loop that is still probing needs only the state after this one.
  if (!m.probing && m.fuel > 0) {
    rewind();
    head = carried.apply(start.state, [&](const Carried::Change &change) {
      if (!change.step) return anywhere(change);
      return change.entry.value + (&change == counter ? counted : round * *change.step);
    });
    Sym finalTest;
    bool finalCut = false;
    // The test itself runs once more than the body, and may touch memory.
    const Sym outer = std::exchange(m.rounds, m.rounds * (rounds + 1));
    runPass(m, loop, head, counter ? std::optional(runs) : std::nullopt, finalTest, finalCut);
    m.rounds = outer;
    // Whatever ends the loop early is among the conditions under which its body comes round again.
    const bool alike =
        counter && tested.path.size() == 1 && m.state.running() &&
        !conjunction(m.state.path, start.state.path.size()).has(Sym::Iterated | Sym::Uncertain);
    if (counter) {
      m.state = carried.apply(start.state, [&](const Carried::Change &change) {
        return change.step && complete ? change.entry.value + (rounds + 1) * *change.step : anywhere(change);
      });
      const EffectLog::Mark mark = m.log.mark();
      test();
      m.state = start.state;
      test();
      m.log.markPartial(mark);
    }
    if (!complete || mayBeSkipped) m.log.markPartial(start.log, alike && !mayBeSkipped);
  }
  m.loopDepth--;
  if (!counter || limit.has(Sym::Uncertain)) m.log.addDerailing();

  // What leaves by return or goto was last seen with the ranges of this loop, which mean nothing outside it.
  auto blur = [&](State &state) {
    if (!state.running() || !cut) return;
    state.prefixes.clear();
    state.blurPath(std::ranges::mismatch(state.path, start.state.path).in1 - state.path.begin());
    for (auto &[cell, entry] : state.entries)
      entry.value.sym = entry.value.sym.rewrite([&](Sym atom) {
        return atom.kind() == Sym::Range && atom.tag() == depth ? choice(atom, atom.operands()[0]) : atom;
      });
  };
  blur(m.frame().returns);
  for (auto &[label, state] : m.frame().gotos) blur(state);

  m.state = std::move(leaving);
  if (!m.state.running()) {
    m.state.flow = State::Jumped;
    return;
  }
  const bool leavesFunction = m.frame().returns.running() != start.jumps.returns.running() ||
                              m.frame().returns.path != start.jumps.returns.path || !m.frame().gotos.empty();
  m.state.path = start.state.path;
  const bool leavesCode = llvm::any_of(m.log.obstaclesSince(start.log),
                                       [](const Obstacle &one) { return one.kind == Obstacle::Jump; });
  if (cut && (leavesFunction || leavesCode)) m.state.assume(truth(Sym::unknown()));
  for (const auto &[cell, change] : carried.changes) {
    const auto entry = m.state.entries.find(cell);
    if (entry == m.state.entries.end() || !change.step || !complete || !counter->step->constant()) continue;
    // After a whole loop, the variables that advance evenly are known.
    const Sym step = *counter->step, size = *step.constant() > 0 ? step : step * -1;
    const Sym total =
        Sym::apply(Fn::Max, {0, Sym::apply(Fn::Div, {(step == size ? limit : limit * -1) + size, size})});
    const auto atEnd = [&](Sym atom) { return atom == change.moved ? total * *change.step : atom; };
    entry->second.value.sym = entry->second.value.sym.rewrite(atEnd);
    for (auto &[base, length] : m.state.prefixes) length = length.rewrite(atEnd);
  }
  if (end.running()) {
    m.state.dirty.insert(end.dirty.begin(), end.dirty.end());
    const Written most = runs == 1 && complete ? Written::Yes : Written::Usually;
    for (const auto &[cell, definition] : end.definitions) {
      State::Definition &mine = m.state.definitions[cell];
      const Written level = std::min(definition.level, most);
      if (definition.size > mine.size)
        mine = {definition.size, level};
      else if (definition.size == mine.size)
        mine.level = std::max(mine.level, level);
    }
    // Real numbers are not followed round the loop, but they may have come to depend on the iteration.
    for (auto &[cell, entry] : m.state.entries)
      if (const auto last = end.entries.find(cell); last != end.entries.end() && entry.value.sym.isReal())
        entry.value = select(Sym::unknown(), entry.value, last->second.value);
  }
}

} // namespace hpdlc
