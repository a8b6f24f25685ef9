#include "effects/Prefixes.h"

namespace hpdlc {
namespace {

/// The value with its own terms, but not those inside other atoms, replaced.
Sym withTerms(Sym value, llvm::function_ref<Sym(Sym)> replace) {
  for (const Sym::Term &term : value.terms())
    if (term.factors.size() == 1)
      if (const Sym other = replace(term.factors[0]); other != term.factors[0])
        return withTerms(value + (other - term.factors[0]) * term.coefficient, replace);
  return value;
}

/// Without the conversions and the bounds that no valid subscript of a work array notices.
Sym asComputed(const Machine &m, Sym value) {
  return withTerms(value, [&](Sym atom) {
    if (const auto raw = m.clamped.find(atom); raw != m.clamped.end()) return raw->second;
    return atom.is(Fn::Wrap) && atom.type().bits() == 32 ? atom.operands()[0] : atom;
  });
}

class Prover {
public:
  explicit Prover(const Machine &m) : m_(m) {}

  bool isNotNegative(Sym value) {
    value = asComputed(m_, value);
    if (const auto constant = value.constant()) return *constant >= 0;
    if (--steps_ < 0) return false;
    if (llvm::any_of(m_.state.path, [&](Sym condition) { return implies(condition, value); })) return true;
    for (const Sym::Term &term : value.terms()) {
      const Sym atom = term.factors.size() == 1 ? term.factors[0] : Sym(0);
      const std::vector<Sym> &parts = atom.operands();
      const auto holdsFor = [&](Sym other) {
        return isNotNegative(value + (other - atom) * term.coefficient);
      };
      if (atom.kind() == Sym::Range && parts[2].constant())
        return holdsFor(parts[(term.coefficient > 0) != (*parts[2].constant() > 0)]);
      if (atom.is(Fn::Select)) return holdsInArm(value, parts[0], 1) && holdsInArm(value, parts[0], 2);
      if (atom.is(Fn::Min) || atom.is(Fn::Max))
        return atom.is(Fn::Max) == (term.coefficient > 0) ? llvm::any_of(parts, holdsFor)
                                                          : llvm::all_of(parts, holdsFor);
    }
    return false;
  }

private:
  bool implies(Sym condition, Sym value) const {
    if (condition.kind() == Sym::Runs) condition = condition.operands()[0];
    const bool negated = condition.is(Fn::Not);
    const Sym core = negated ? condition.operands()[0] : condition;
    if (!core.is(Fn::Lt) && !core.is(Fn::Ult)) return false;
    const Sym gap = asComputed(m_, core.operands()[1] - core.operands()[0]),
              slack = negated ? gap * -1 : gap - 1;
    if (slack.constant() || slack.terms()[0].factors.size() != 1) return false;
    const Sym::Term &lead = slack.terms()[0];
    const std::int64_t scale = value.coefficientOf(lead.factors[0]).constant().value_or(0) / lead.coefficient;
    return scale > 0 && (value - slack * scale).constant().value_or(-1) >= 0;
  }

  bool holdsInArm(Sym value, Sym condition, int arm) {
    return isNotNegative(withTerms(value, [&](Sym atom) {
      return atom.is(Fn::Select) && atom.operands()[0] == condition ? asComputed(m_, atom.operands()[arm])
                                                                    : atom;
    }));
  }

  const Machine &m_;
  /// Choices multiply.
  int steps_ = 200;
};

bool movesWithIndex(Sym offset) {
  return llvm::any_of(withoutWraps(offset).terms(), [](const Sym::Term &term) {
    return llvm::any_of(term.factors, [](Sym factor) { return factor.kind() == Sym::Index; });
  });
}

bool isAtMost(const Machine &m, Sym a, Sym b) { return Prover(m).isNotNegative(b - a); }

std::optional<Sym> valueIn(const State &state, const Cell &cell) {
  const auto found = state.entries.find(cell);
  if (found == state.entries.end() || found->second.value.sym.isReal()) return std::nullopt;
  return found->second.value.sym;
}

} // namespace

void followPrefix(Machine &m, Access &access) {
  const Sym base = access.base;
  const bool endsText = access.kind == Access::Write && access.width == 1 && access.stored == Sym(0);
  // Another pointer may lead to the same text, unless it is to the iteration's own element.
  const bool mayAlias = access.altersLoads() && (access.width == 1 || access.type.isNone()) &&
                        base.invariant() && !movesWithIndex(access.offset);
  if (access.kind != Access::Read && !endsText)
    std::erase_if(m.state.texts, [&](Sym text) {
      return text.base() == base ||
             (mayAlias && !(m.names.isVariable(base) && m.names.isVariable(text.base())));
    });
  if (!base.invariant() || (access.kind != Access::Write && !m.state.prefixes.contains(base))) return;
  const clang::VarDecl *variable = m.names.variableAt(base);
  if (variable && variable->getType()->isScalarType()) return;

  const Sym offset = asComputed(m, access.offset), end = offset + access.width, set = m.state.prefixAt(base);
  if (access.kind != Access::Write) {
    if (isAtMost(m, end, set) && (m.names.isVariable(base) || isAtMost(m, 0, offset)))
      access.written = Written::Yes;
  } else if (!access.partial && isAtMost(m, offset, set)) {
    if (!isAtMost(m, end, set)) m.state.prefixes[base] = end;
    if (endsText && (variable || offset == set || offset == 0)) m.state.texts.insert(base);
  }
}

void readingText(Machine &m, Sym address, llvm::function_ref<void()> touch) {
  const EffectLog::Mark mark = m.log.mark();
  const bool isSet = m.state.texts.contains(address);
  touch();
  for (Access &access : m.log.accessesSince(mark))
    if (isSet && access.kind == Access::Read) access.written = Written::Yes;
}

void writingText(Machine &m, Sym address, bool isSure, llvm::function_ref<void()> touch) {
  const std::set<Sym> texts = m.state.texts;
  touch();
  m.state.texts = texts;
  if (isSure && m.options.findsUpdates && address.invariant() && !isOwn(address))
    m.state.texts.insert(address);
}

void Lists::assumeIn(State &head) const {
  for (const auto &[base, list] : lists_)
    if (const auto count = valueIn(head, list.count.cell))
      head.prefixes[base] = head.prefixAt(base) + distance(*count, list.count.start) * list.stride;
  for (const Sym text : lostTexts_) head.texts.erase(text);
}

bool Lists::verify(const Machine &m, const State &head) {
  if (!m.state.running()) return false;
  const std::size_t lost = lostTexts_.size();
  for (const Sym text : head.texts)
    if (!m.state.texts.contains(text)) lostTexts_.insert(text);
  const auto isRefuted = [&](const auto &entry) {
    const auto &[base, list] = entry;
    const auto before = valueIn(head, list.count.cell), after = valueIn(m.state, list.count.cell);
    return !before || !after ||
           !isAtMost(m, head.prefixAt(base) + distance(*after, *before) * list.stride,
                     m.state.prefixAt(base));
  };
  return std::erase_if(lists_, isRefuted) > 0 || lostTexts_.size() > lost;
}

bool Lists::suspect(Machine &m, const Machine::Snapshot &start, const State &head, const Count &count,
                    Sym moved, Sym test) {
  const auto before = valueIn(head, count.cell), after = valueIn(m.state, count.cell);
  // A loop's own counter is a range, which shows what it covers.
  if (!m.options.findsUpdates || moved == 0 || !before || !after ||
      (before->gapTo(*after) && test.mentions(moved)))
    return false;
  bool found = false;
  for (const Access &write : m.log.accessesSince(start.log)) {
    if (write.kind != Access::Write || !write.base.invariant() || lists_.contains(write.base)) continue;
    const Sym offset = asComputed(m, write.offset);
    const std::int64_t stride = offset.coefficientOf(moved).constant().value_or(0);
    if (stride <= 0 || !tried_.emplace(write.base, count.cell).second) continue;
    const Sym first = withTerms(offset, [&](Sym atom) {
      return atom.kind() == Sym::Unknown && !count.start.mentions(atom) ? Sym(0) : atom;
    });
    if (isAtMost(m, first, start.state.prefixAt(write.base)))
      found |= lists_.emplace(write.base, List{count, stride}).second;
  }
  return found;
}

} // namespace hpdlc
