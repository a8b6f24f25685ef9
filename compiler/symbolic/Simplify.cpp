// The algebra of the functions in symbolic expressions.
#include "symbolic/Sym.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace hpdlc {
namespace {

std::optional<Sym> foldConstants(Fn function, std::int64_t a, std::int64_t b) {
  const auto ua = static_cast<std::uint64_t>(a), ub = static_cast<std::uint64_t>(b);
  if (function == Fn::Lt) return a < b;
  if (function == Fn::Ult) return ua < ub;
  if (function == Fn::Min) return std::min(a, b);
  if (function == Fn::Max) return std::max(a, b);
  if (function == Fn::Band) return a & b;
  if (function == Fn::Shr && b >= 0 && b < 64) return a >> b;
  if (b == 0 || a == std::numeric_limits<std::int64_t>::min()) return std::nullopt;
  if (function == Fn::Div) return a / b;
  if (function == Fn::Mod) return a % b;
  if (function == Fn::Udiv) return static_cast<std::int64_t>(ua / ub);
  if (function == Fn::Umod) return static_cast<std::int64_t>(ua % ub);
  return std::nullopt;
}

/// A larger number may be part of a hash, which wraps round.
bool isSmall(std::int64_t number) { return number >> 40 == number >> 63; }

bool isCondition(Sym value) {
  return value.is(Fn::Lt) || value.is(Fn::Ult) || value.is(Fn::Eq) || value.is(Fn::Not) ||
         value.is(Fn::Both) || value.kind() == Sym::Runs;
}

std::optional<Sym> simplifyWrap(ScalarType type, Sym value) {
  if (isCondition(value) || (value.is(Fn::Wrap) && value.type() == type)) return value;
  const auto constant = value.constant();
  if (!constant) return std::nullopt;
  const std::int64_t shift = 64 - type.bits();
  const std::uint64_t high = static_cast<std::uint64_t>(*constant) << shift;
  return type.isUnsigned() ? static_cast<std::int64_t>(high >> shift)
                           : static_cast<std::int64_t>(high) >> shift;
}

/// Clamping by `?:` or `if` becomes min and max, which bound even an unknown value.
std::optional<Sym> simplifyClamp(Sym left, Sym right, Sym a, Sym b) {
  const Sym gap = right - left;
  if (gap == b - a || gap == b - a + 1) return Sym::apply(Fn::Min, {a, b});
  if (gap == a - b || gap == a - b + 1) return Sym::apply(Fn::Max, {a, b});
  // The outer test of `v < low ? low : min(v, high)`: where it fails, v is at least low.
  const bool lower = b.is(Fn::Min) && a == right, upper = b.is(Fn::Max) && a == left;
  const Sym tested = lower ? left : right;
  if (!(lower || upper) || std::ranges::count(b.operands(), tested) == 0) return std::nullopt;
  std::vector<Sym> operands = b.operands();
  std::ranges::replace(operands, tested, Sym::apply(lower ? Fn::Max : Fn::Min, {tested, a}));
  return select(Sym::apply(Fn::Lt, {left, right}), a, Sym::apply(b.function(), operands));
}

/// The alignment stays outside the choice, where it is not lost if that grows too large to follow.
Sym selectOffset(Sym condition, Sym a, Sym b) {
  std::int64_t unit = 16;
  for (const Sym offset : {a, b})
    for (const Sym::Term &term : offset.terms()) unit = std::gcd(unit, term.coefficient % 16);
  const auto inUnits = [&](Sym offset) {
    Sym sum = 0;
    for (const Sym::Term &term : offset.terms())
      sum = sum + std::accumulate(term.factors.begin(), term.factors.end(), Sym(term.coefficient / unit),
                                  std::multiplies());
    return sum;
  };
  return select(condition, inUnits(a), inUnits(b)) * unit;
}

std::optional<Sym> simplifySelect(Sym condition, Sym a, Sym b) {
  if (auto constant = condition.constant()) return *constant ? a : b;
  if (a == b) return a;
  if (condition.is(Fn::Not)) return select(condition.operands()[0], b, a);
  if (a.base() != 0 && a.base() == b.base())
    return a.base() + selectOffset(condition, a.offset(), b.offset());
  // What the code allocates may be null anyway.
  if ((a == 0 || b == 0) && (a + b).base().is(Sym::Heap)) return a + b;
  if (a.base() != 0 || b.base() != 0) return std::nullopt;
  if (a.isReal() || b.isReal()) return Sym::real(a.has(Sym::Distinct) ? a : b);
  if (condition.is(Fn::Lt)) return simplifyClamp(condition.operands()[0], condition.operands()[1], a, b);
  return std::nullopt;
}

std::optional<Sym> simplifyBoth(Sym a, Sym b) {
  if (auto constant = a.constant()) return *constant ? b : Sym(0);
  if (auto constant = b.constant()) return *constant ? a : Sym(0);
  if (a == b) return a;
  if (a == negation(b)) return 0;
  // !(c && d) && !(c && !d) is !c: the two arms of an inner `if` have met again.
  if (a.is(Fn::Not) && b.is(Fn::Not) && a.operands()[0].is(Fn::Both) && b.operands()[0].is(Fn::Both)) {
    const std::vector<Sym> &x = a.operands()[0].operands(), &y = b.operands()[0].operands();
    if (x[0] == y[0] && x[1] == negation(y[1])) return negation(x[0]);
  }
  return std::nullopt;
}

} // namespace

std::optional<Sym> simplify(Fn function, const std::vector<Sym> &operands, ScalarType type) {
  const Sym a = operands[0];
  if (function == Fn::Wrap) return simplifyWrap(type, a);
  if (function == Fn::Select) return simplifySelect(a, operands[1], operands[2]);
  if (function == Fn::Both) return simplifyBoth(a, operands[1]);
  if (function == Fn::Not) {
    if (auto constant = a.constant()) return *constant == 0;
    if (a.is(Fn::Not) && isCondition(a.operands()[0])) return a.operands()[0];
    return std::nullopt;
  }
  if (operands.size() != 2 || function == Fn::Distance) return std::nullopt;
  const Sym b = operands[1];
  if (auto gap = a.gapTo(b);
      gap && (function == Fn::Eq || (function == Fn::Lt && (a.constant() || isSmall(*gap)))))
    return function == Fn::Eq ? *gap == 0 : *gap > 0;
  if (a.constant() && b.constant()) return foldConstants(function, *a.constant(), *b.constant());
  if (function == Fn::Div && b.constant() &&
      (b == 1 || std::ranges::all_of(a.terms(), isSmall, &Sym::Term::coefficient)))
    return quotient(a, b);
  if (const auto gap = a.gapTo(b); gap && (function == Fn::Min || function == Fn::Max))
    return (*gap > 0) == (function == Fn::Min) ? a : b;
  return std::nullopt;
}

Sym truth(Sym value) {
  if (isCondition(value)) return value;
  const Sym base = value.base();
  if (base == 0) return negation(Sym::apply(Fn::Eq, {value, 0}));
  if (base.kind() == Sym::Variable || base.kind() == Sym::Function) return 1;
  if ((base.kind() == Sym::Input || base.kind() == Sym::Load) && base == value && value.invariant())
    return negation(negation(value));
  return truth(Sym::unknown());
}

Sym distance(Sym a, Sym b) {
  const Sym from = b.base(), to = a.base();
  // These atoms stand for many objects each.
  auto vague = [](Sym base) {
    return base.kind() == Sym::Unknown || base.kind() == Sym::Settled ||
           (base.kind() == Sym::Local && base.key() == nullptr);
  };
  if (from == to && !vague(from)) return a - b;
  auto computable = [](Sym base) {
    return base.invariant() &&
           (base.kind() == Sym::Input || base.kind() == Sym::Load || base.kind() == Sym::Variable);
  };
  if (!computable(from) || !computable(to)) return Sym::unknown(a.has(Sym::Distinct) ? a : b);
  return Sym::apply(Fn::Distance, {to, from}) + a.offset() - b.offset();
}

std::optional<Sym> quotient(Sym a, Sym b) {
  const std::vector<Sym::Term> &divisor = b.terms();
  if (divisor.size() != 1) return std::nullopt;
  Sym total = 0;
  for (Sym::Term term : a.terms()) {
    if (term.coefficient == std::numeric_limits<std::int64_t>::min() ||
        term.coefficient % divisor[0].coefficient)
      return std::nullopt;
    for (Sym factor : divisor[0].factors) {
      const auto found = std::ranges::find(term.factors, factor);
      if (found == term.factors.end()) return std::nullopt;
      term.factors.erase(found);
    }
    Sym product = term.coefficient / divisor[0].coefficient;
    for (Sym factor : term.factors) product = product * factor;
    total = total + product;
  }
  return total;
}

} // namespace hpdlc
