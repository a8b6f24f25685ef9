#include "symbolic/Sym.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <deque>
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
  std::vector<Sym::Term> terms;

  // These follow from the fields above.
  unsigned traits = 0;
  std::int64_t newest = 0;
  std::size_t size = 1, hash = 0, id = 0;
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
           std::ranges::equal(a->terms, b->terms, [](const Sym::Term &x, const Sym::Term &y) {
             return x.coefficient == y.coefficient && x.factors == y.factors;
           });
  }
};

std::int64_t unknownsMade = 0;

} // namespace

Sym Sym::intern(SymNode node) {
  static std::deque<SymNode> nodes;
  static std::unordered_set<const SymNode *, SameNode, SameNode> table;
  auto mix = [&](std::size_t value) { node.hash = llvm::hash_combine(node.hash, value); };
  auto absorb = [&](Sym part) {
    mix(part.node_->id);
    node.traits |= part.node_->traits;
    node.newest = std::max(node.newest, part.node_->newest);
    node.size += part.node_->size;
  };
  mix(llvm::hash_combine(node.kind, node.function, node.name, node.key, node.tag));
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
  if (auto found = table.find(&node); found != table.end()) return Sym(**found);
  node.id = nodes.size();
  return Sym(**table.insert(&nodes.emplace_back(std::move(node))).first);
}

Sym::Sym(std::int64_t constant) {
  static const Sym zero = intern({});
  SymNode node;
  if (constant) node.terms = {{constant, {}}};
  node_ = constant ? intern(std::move(node)).node_ : zero.node_;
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
  if (overflow || result.node_->size > largestExpression)
    return result.base() == 0 ? unknown(result) : unknownPointer();
  return result;
}

Sym Sym::unknown(Sym from) {
  SymNode node;
  node.kind = Unknown;
  node.tag = node.newest = ++unknownsMade;
  node.traits = Iterated | Uncertain | (from.node_->traits & Distinct);
  return intern(std::move(node));
}

Sym Sym::handle() {
  SymNode node = *unknown().node_;
  node.origin = Handle;
  node.hash = 0;
  return intern(std::move(node));
}

Sym Sym::unknownPointer() { return atom(Unknown, "", nullptr, 0, true); }

Sym Sym::real(Sym from) { return atom(Unknown, "", nullptr, from.has(Distinct), false, Real); }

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
  if (result.node_->size <= largestExpression) return result;
  return result.node_->pointer ? unknownPointer() : unknown(result);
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

std::vector<Sym::Term> Sym::terms() const {
  return kind() == Sum ? node_->terms : std::vector<Term>{{1, {*this}}};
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
  for (Term &term : terms())
    if (auto found = std::ranges::find(term.factors, atom); found != term.factors.end()) {
      term.factors.erase(found);
      rest.push_back(term);
    }
  return sum(rest);
}

void Sym::forEachAtom(const std::function<void(Sym)> &visit) const {
  if (kind() != Sum) visit(*this);
  for (Sym operand : node_->operands) operand.forEachAtom(visit);
  for (const Term &term : node_->terms)
    for (Sym factor : term.factors) factor.forEachAtom(visit);
}

bool Sym::mentions(Sym atom) const {
  bool found = false;
  forEachAtom([&](Sym other) { found |= other == atom; });
  return found;
}

Sym Sym::rewrite(const std::function<Sym(Sym)> &replace) const {
  if (kind() == Sum) {
    Sym total = 0;
    for (const Term &term : node_->terms) {
      Sym product = term.coefficient;
      for (Sym factor : term.factors) product = product * factor.rewrite(replace);
      total = total + product;
    }
    return total;
  }
  std::vector<Sym> parts;
  for (Sym operand : operands()) parts.push_back(operand.rewrite(replace));
  if (parts == operands()) return replace(*this);
  const Sym rebuilt = kind() == Apply  ? apply(function(), parts, type())
                      : kind() == Load ? load(parts[0], parts[1], type())
                                       : range(parts[0], parts[1], parts[2], static_cast<int>(tag()));
  return rebuilt.kind() == Sum ? rebuilt : replace(rebuilt);
}

Sym operator+(Sym a, Sym b) {
  if (a == 0 || b == 0) return a == 0 ? b : a;
  std::vector<Sym::Term> terms = a.terms();
  for (Sym::Term &term : b.terms()) terms.push_back(std::move(term));
  return Sym::sum(std::move(terms));
}

Sym operator*(Sym a, Sym b) {
  std::vector<Sym::Term> terms;
  for (const Sym::Term &x : a.terms())
    for (Sym::Term y : b.terms()) {
      if (__builtin_mul_overflow(x.coefficient, y.coefficient, &y.coefficient))
        return Sym::unknown(a.has(Sym::Distinct) ? a : b);
      y.factors.insert(y.factors.end(), x.factors.begin(), x.factors.end());
      std::sort(y.factors.begin(), y.factors.end());
      terms.push_back(std::move(y));
    }
  return Sym::sum(std::move(terms));
}

} // namespace hpdlc
