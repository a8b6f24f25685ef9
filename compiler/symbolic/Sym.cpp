#include "symbolic/Sym.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <numeric>
#include <unordered_set>

namespace hpdlc {

struct SymNode {
  Sym::Kind kind = Sym::Sum;
  Sym::Origin origin = Sym::Ordinary;
  Fn function = Fn::Div;
  ScalarType type;
  std::string name;
  const void *key = nullptr;
  std::int64_t tag = 0;
  bool pointer = false;
  std::vector<Sym> operands;
  /// An atom gets itself as its one term once it is interned.
  std::vector<Sym::Term> terms;

  // These follow from the fields above.
  unsigned traits = 0;
  std::int64_t newest = 0;
  std::size_t size = 1, hash = 0, id = 0;
  // These are found when they are first asked for.
  mutable const SymNode *variablePart = nullptr, *unwrapped = nullptr;
};

namespace {

/// Beyond this an expression is a hash or a random stream, and not worth following.
constexpr std::size_t largestExpression = 400;

struct SameNode {
  std::size_t operator()(const SymNode *node) const { return node->hash; }
  bool operator()(const SymNode *a, const SymNode *b) const {
    return a->kind == b->kind && a->origin == b->origin && a->function == b->function && a->type == b->type &&
           a->name == b->name && a->key == b->key && a->tag == b->tag && a->pointer == b->pointer &&
           a->operands == b->operands &&
           (a->kind != Sym::Sum ||
            std::ranges::equal(a->terms, b->terms, [](const Sym::Term &x, const Sym::Term &y) {
              return x.coefficient == y.coefficient && x.factors == y.factors;
            }));
  }
};

std::int64_t unknownsMade = 0;

/// Loops are run several times and accesses are compared in pairs, so the same operands come again and again.
using Results = llvm::DenseMap<std::pair<const SymNode *, const SymNode *>, const SymNode *>;

} // namespace

Sym Sym::intern(SymNode node) {
  static std::deque<SymNode> nodes;
  static std::unordered_set<const SymNode *, SameNode, SameNode> table;
  auto mix = [&](std::size_t value) { node.hash = std::rotl((node.hash ^ value) * 0x9e3779b97f4a7c15, 29); };
  auto absorb = [&](Sym part) {
    mix(part.node_->id);
    node.traits |= part.node_->traits;
    node.newest = std::max(node.newest, part.node_->newest);
    node.size += part.node_->size;
  };
  mix(static_cast<std::size_t>(node.kind) << 8 | static_cast<std::size_t>(node.function));
  mix(reinterpret_cast<std::uintptr_t>(node.key));
  mix(node.tag);
  for (Sym operand : node.operands) absorb(operand);
  for (const Term &term : node.terms) {
    mix(term.coefficient);
    for (Sym factor : term.factors) absorb(factor);
  }
  // A range with one fixed end overlaps itself from one iteration to the next.
  if (node.kind == Range && !(node.operands[0].has(Distinct) &&
                              (node.operands[1].has(Distinct) || node.operands[1].has(Uncertain))))
    node.traits &= ~Distinct;
  // The condition of a choice tells which value it is, not how it was computed.
  if (node.kind == Apply && node.function == Fn::Select && !node.operands[1].has(Distinct) &&
      !node.operands[2].has(Distinct))
    node.traits &= ~Distinct;
  const bool unique = node.kind == Unknown && node.newest != 0;
  if (!unique)
    if (auto found = table.find(&node); found != table.end()) return Sym(**found);
  node.id = nodes.size();
  SymNode &made = nodes.emplace_back(std::move(node));
  if (made.kind != Sum) made.terms = {{1, {Sym(made)}}};
  if (!unique) table.insert(&made);
  return Sym(made);
}

Sym::Sym(std::int64_t constant) {
  constexpr std::int64_t common = 256;
  static const SymNode *known[2 * common];
  const SymNode **slot = constant >= -common && constant < common ? &known[constant + common] : nullptr;
  if (slot && *slot) {
    node_ = *slot;
    return;
  }
  SymNode node;
  if (constant) node.terms = {{constant, {}}};
  node_ = intern(std::move(node)).node_;
  if (slot) *slot = node_;
}

Sym Sym::sum(std::vector<Term> terms) {
  // Constants come last, as people write them.
  std::ranges::sort(terms, [](const Term &a, const Term &b) {
    return a.factors.size() != b.factors.size() ? a.factors.size() > b.factors.size() : a.factors < b.factors;
  });
  SymNode node;
  bool overflow = false;
  for (Term &term : terms) {
    if (node.terms.empty() || node.terms.back().factors != term.factors)
      node.terms.push_back(std::move(term));
    else
      overflow |= __builtin_add_overflow(node.terms.back().coefficient, term.coefficient,
                                         &node.terms.back().coefficient);
  }
  std::erase_if(node.terms, [](const Term &term) { return term.coefficient == 0; });
  if (!overflow && node.terms.size() == 1 && node.terms[0].coefficient == 1 &&
      node.terms[0].factors.size() == 1)
    return node.terms[0].factors[0];
  const Sym result = intern(std::move(node));
  if (overflow) return result.base() == 0 ? unknown(result) : unknownPointer();
  return result.node_->size > largestExpression ? approximate(result) : result;
}

/// Of an address that is too large to follow, the arrays that it may lead into are still worth knowing.
Sym Sym::approximate(Sym large) {
  const Sym base = large.base();

  Sym kept = base;
  if (base.is(Fn::Select)) {
    const auto blurred = [&](Sym arm) {
      const Sym address = arm.base() == 0 ? arm : approximate(arm);
      return address.node_->size > largestExpression / 4 ? unknownPointer() : address;
    };
    kept = select(unknown(), blurred(base.operands()[1]), blurred(base.operands()[2]));
  } else if (base.node_->size > largestExpression / 2) {
    return unknownPointer();
  }
  // It stays as aligned as it was.
  std::int64_t unit = 0;
  for (const Term &term : large.terms())
    if (term.factors != std::vector{base})
      unit =
          std::gcd(unit, std::int64_t{1} << std::min(std::countr_zero<std::uint64_t>(term.coefficient), 4));
  return kept + unknown(large) * unit;
}

Sym Sym::unknown(Sym from) {
  SymNode node;
  node.kind = Unknown;
  node.tag = node.newest = ++unknownsMade;
  node.traits = Iterated | Uncertain | (from.node_->traits & Distinct);
  return intern(std::move(node));
}

Sym Sym::handle() {
  SymNode node;
  node.kind = Unknown;
  node.origin = Handle;
  node.tag = node.newest = ++unknownsMade;
  node.traits = Iterated | Uncertain;
  return intern(std::move(node));
}

Sym Sym::unknownPointer() {
  static const Sym pointer = atom(Unknown, "", nullptr, 0, true);
  return pointer;
}

Sym Sym::real(Sym from) {
  static const Sym common = atom(Unknown, "", nullptr, 0, false, Real),
                   distinct = atom(Unknown, "", nullptr, 1, false, Real);
  return from.has(Distinct) ? distinct : common;
}

Sym Sym::atom(Kind kind, const std::string &name, const void *key, std::int64_t tag, bool pointer,
              Origin origin) {
  SymNode node;
  node.origin = origin;
  node.kind = kind;
  node.name = name;
  node.key = key;
  node.tag = tag;
  node.pointer = pointer;
  if (kind == Index) node.traits = Distinct | Iterated;
  if (kind == Unknown) node.traits = Iterated | Uncertain | (tag ? Distinct : 0U);
  return intern(std::move(node));
}

Sym Sym::range(Sym first, Sym last, Sym step, int depth) {
  SymNode node;
  node.kind = Range;
  node.tag = depth;
  node.operands = {first, last, step};
  node.traits = Inner;
  return intern(std::move(node));
}

Sym Sym::runs(Sym some, Sym counter) {
  if (some == 0) return 0;
  SymNode node;
  node.kind = Runs;
  node.operands = {some, counter};
  const Sym result = intern(std::move(node));
  return result.node_->size <= largestExpression ? result : unknown(result);
}

Sym Sym::load(Sym base, Sym offset, ScalarType type) {
  SymNode node;
  node.kind = Load;
  node.type = type;
  node.pointer = type.isPointer();
  node.operands = {base, offset};
  if (!node.pointer && !(base.invariant() && offset.invariant())) node.traits = Uncertain;
  return intern(std::move(node));
}

Sym Sym::apply(Fn function, std::vector<Sym> operands, ScalarType type) {
  HPDLC_ASSERT((function == Fn::Wrap) == type.isInteger());
  if (auto simpler = simplify(function, operands, type)) return *simpler;
  SymNode node;
  node.kind = Apply;
  node.function = function;
  node.type = type;
  node.pointer = function == Fn::FftSource || function == Fn::FftTarget ||
                 (function == Fn::Select && (operands[1].base() != 0 || operands[2].base() != 0));
  if (function == Fn::FftIn || function == Fn::FftOut || function == Fn::FftSpoilt) node.traits = Inner;
  node.operands = std::move(operands);
  const Sym result = intern(std::move(node));
  return result.node_->size <= largestExpression ? result : approximate(result);
}

std::int64_t Sym::now() { return unknownsMade; }
Sym::Kind Sym::kind() const { return node_->kind; }
Fn Sym::function() const { return node_->function; }
bool Sym::is(Origin origin) const { return node_->origin == origin; }
ScalarType Sym::type() const { return node_->type; }
const std::string &Sym::name() const { return node_->name; }
const void *Sym::key() const { return node_->key; }
std::int64_t Sym::tag() const { return node_->tag; }
const std::vector<Sym> &Sym::operands() const { return node_->operands; }
bool Sym::has(unsigned traits) const { return node_->traits & traits; }
bool Sym::newerThan(std::int64_t moment) const { return node_->newest > moment; }
bool Sym::operator<(Sym other) const { return node_->id < other.node_->id; }

const std::vector<Sym::Term> &Sym::terms() const { return node_->terms; }

std::int64_t Sym::constantPart() const {
  return !terms().empty() && terms().back().factors.empty() ? terms().back().coefficient : 0;
}

Sym Sym::variablePart() const {
  if (constantPart() == 0) return *this;
  if (!node_->variablePart) node_->variablePart = sum({terms().begin(), terms().end() - 1}).node_;
  return Sym(*node_->variablePart);
}

std::optional<std::int64_t> Sym::gapTo(Sym other) const {
  std::int64_t gap = 0;
  if (variablePart() != other.variablePart() ||
      __builtin_sub_overflow(other.constantPart(), constantPart(), &gap))
    return std::nullopt;
  return gap;
}

std::optional<std::int64_t> Sym::constant() const {
  if (kind() != Sum || node_->terms.size() > 1) return std::nullopt;
  if (node_->terms.empty()) return 0;
  return node_->terms[0].factors.empty() ? std::optional(node_->terms[0].coefficient) : std::nullopt;
}

Sym Sym::base() const {
  if (node_->pointer) return *this;
  for (const Term &term : node_->terms)
    if (term.factors.size() == 1 && term.factors[0].node_->pointer) return term.factors[0];
  return 0;
}

Sym Sym::coefficientOf(Sym atom) const {
  std::vector<Term> rest;
  for (const Term &term : terms())
    if (const auto found = std::ranges::find(term.factors, atom); found != term.factors.end()) {
      std::vector<Sym> &factors = rest.emplace_back(term).factors;
      factors.erase(factors.begin() + (found - term.factors.begin()));
    }
  return rest.empty() ? Sym(0) : sum(std::move(rest));
}

void Sym::forEachAtom(llvm::function_ref<void(Sym)> visit) const {
  if (kind() != Sum) {
    visit(*this);
    for (Sym operand : node_->operands) operand.forEachAtom(visit);
    return;
  }
  for (const Term &term : node_->terms)
    for (Sym factor : term.factors) factor.forEachAtom(visit);
}

bool Sym::mentions(Sym atom) const {
  bool found = false;
  forEachAtom([&](Sym other) { found |= other == atom; });
  return found;
}

Sym Sym::rewrite(llvm::function_ref<Sym(Sym)> replace) const {
  llvm::SmallVector<Sym, 8> parts;
  bool changed = false;
  const auto visit = [&](Sym part) { changed |= parts.emplace_back(part.rewrite(replace)) != part; };
  if (kind() == Sum) {
    for (const Term &term : terms()) llvm::for_each(term.factors, visit);
    if (!changed) return *this;
    Sym total = 0;
    const Sym *next = parts.begin();
    for (const Term &term : terms()) {
      Sym product = term.coefficient;
      for (const Sym *end = next + term.factors.size(); next != end; next++) product = product * *next;
      total = total + product;
    }
    return total;
  }
  llvm::for_each(operands(), visit);
  if (!changed) return replace(*this);
  const Sym rebuilt = kind() == Apply  ? apply(function(), {parts.begin(), parts.end()}, type())
                      : kind() == Load ? load(parts[0], parts[1], type())
                      : kind() == Runs ? runs(parts[0], parts[1])
                                       : range(parts[0], parts[1], parts[2], static_cast<int>(tag()));
  return rebuilt.kind() == Sum ? rebuilt : replace(rebuilt);
}

Sym withoutWraps(Sym value) {
  const SymNode *&known = value.node_->unwrapped;
  if (!known)
    known = value
                .rewrite([](Sym atom) {
                  return atom.is(Fn::Wrap) && atom.type().bits() == 32 ? atom.operands()[0] : atom;
                })
                .node_;
  return Sym(*known);
}

Sym operator+(Sym a, Sym b) {
  if (a == 0 || b == 0) return a == 0 ? b : a;
  static Results sums;
  if (const SymNode *known = sums.lookup({a.node_, b.node_})) return Sym(*known);
  const std::int64_t began = Sym::now();
  std::vector<Sym::Term> terms = a.terms();
  llvm::append_range(terms, b.terms());
  const Sym result = Sym::sum(std::move(terms));
  // The age of an unknown says whether an inner loop changes it, so it is made anew each time.
  if (!result.newerThan(began)) sums[{a.node_, b.node_}] = result.node_;
  return result;
}

Sym operator*(Sym a, Sym b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  static Results products;
  if (const SymNode *known = products.lookup({a.node_, b.node_})) return Sym(*known);
  const std::int64_t began = Sym::now();
  std::vector<Sym::Term> terms;
  for (const Sym::Term &x : a.terms())
    for (Sym::Term y : b.terms()) {
      if (__builtin_mul_overflow(x.coefficient, y.coefficient, &y.coefficient))
        return Sym::unknown(a.has(Sym::Distinct) ? a : b);
      y.factors.insert(y.factors.end(), x.factors.begin(), x.factors.end());
      std::sort(y.factors.begin(), y.factors.end());
      terms.push_back(std::move(y));
    }
  const Sym result = Sym::sum(std::move(terms));
  if (!result.newerThan(began)) products[{a.node_, b.node_}] = result.node_;
  return result;
}

} // namespace hpdlc
