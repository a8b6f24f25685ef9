// Symbolic integers and addresses: polynomials over atoms, interned so that equal forms compare equal.
#pragma once

#include "basic/ScalarType.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace hpdlc {

struct SymNode;

using Fn = ir::Op;

class Sym {
public:
  enum Kind {
    Sum,      ///< A polynomial that is not a single atom. Constants are sums.
    Unknown,  ///< Some value, the same wherever this atom stands.
    Input,    ///< A value that the generated code can pass.
    Variable, ///< The address of a variable declared outside the analysed code.
    Local,    ///< The address of memory that the analysed code made.
    Settled,  ///< The address of memory that is never spread, and must not be written.
    Function, ///< The address of a function.
    Index,    ///< The variable of a shared loop.
    Range,    ///< The variable of an inner loop: first, last, step.
    Load,     ///< What memory held before the code ran: base, offset.
    Apply,    ///< A function of the footprint language.
    Runs,     ///< Holds inside an inner loop: whether the loop has an iteration at all, and its variable.
  };
  enum Trait : unsigned {
    Distinct = 1,  ///< Computed from an Index, so that it may tell iterations apart.
    Iterated = 2,  ///< May differ between iterations.
    Inner = 4,     ///< Takes several values within one iteration.
    Uncertain = 8, ///< Depends on data or on an Unknown.
  };
  /// What else is known of an atom.
  enum Origin {
    Ordinary,
    Real,       ///< An Unknown that is no integer and no pointer.
    Handle,     ///< An Unknown that a library gave for something that the analysed code made.
    Heap,       ///< The Local that stands for all that the analysed code allocates.
    Constant,   ///< A Local that is a table of constants.
    RankZero,   ///< A Local that only `single` blocks use.
    ArrayBytes, ///< An Input that is the size of a variable-length array.
  };
  struct Term {
    std::int64_t coefficient;
    std::vector<Sym> factors;
  };

  Sym(std::int64_t constant = 0);
  static Sym unknown(Sym from = 0);
  static Sym unknownPointer();
  static Sym handle();
  /// Any number that is not an integer. Only its being Distinct is tracked.
  static Sym real(Sym from = 0);
  static Sym atom(Kind kind, const std::string &name, const void *key, std::int64_t tag, bool pointer,
                  Origin origin = Ordinary);
  static Sym range(Sym first, Sym last, Sym step, int depth);
  static Sym runs(Sym some, Sym counter);
  static Sym load(Sym base, Sym offset, ScalarType type);
  /// Folds and simplifies.
  static Sym apply(Fn function, std::vector<Sym> operands, ScalarType type = {});
  /// The value as an integer of this type holds it.
  static Sym wrap(ScalarType type, Sym value) { return apply(Fn::Wrap, {value}, type); }
  /// Unknowns made from now on are newer than this.
  static std::int64_t now();

  Kind kind() const;
  /// Of an Apply.
  Fn function() const;
  bool is(Fn wanted) const { return kind() == Apply && function() == wanted; }
  bool is(Origin origin) const;
  bool isReal() const { return is(Real); }
  /// Of a Load or a Wrap.
  ScalarType type() const;
  /// For messages only.
  const std::string &name() const;
  const void *key() const;
  std::int64_t tag() const;
  const std::vector<Sym> &operands() const;
  const std::vector<Term> &terms() const;
  std::optional<std::int64_t> constant() const;
  /// The term that has no factors, and the sum of the others.
  std::int64_t constantPart() const;
  Sym variablePart() const;
  /// `other - *this`, if that is a constant.
  std::optional<std::int64_t> gapTo(Sym other) const;
  bool has(unsigned traits) const;
  bool invariant() const { return !has(Iterated | Inner | Uncertain); }
  bool newerThan(std::int64_t moment) const;

  /// The pointer atom of an address, or 0 for the null pointer and for integers.
  Sym base() const;
  Sym offset() const { return *this - base(); }
  /// The polynomial that multiplies `atom`, where it stands outside other atoms.
  Sym coefficientOf(Sym atom) const;
  /// Visits every atom, operands after the atom that they belong to.
  void forEachAtom(llvm::function_ref<void(Sym)> visit) const;
  bool mentions(Sym atom) const;
  /// Rebuilds the expression from the inside out, with each atom as `replace` gives it.
  Sym rewrite(llvm::function_ref<Sym(Sym)> replace) const;

  friend Sym operator+(Sym a, Sym b);
  friend Sym operator*(Sym a, Sym b);
  friend Sym operator-(Sym a, Sym b) { return a + b * -1; }
  friend Sym withoutWraps(Sym value);
  bool operator==(const Sym &) const = default;
  bool operator<(Sym other) const;

private:
  explicit Sym(const SymNode &node) : node_(&node) {}
  static Sym intern(SymNode node);
  static Sym sum(std::vector<Term> terms);
  static Sym approximate(Sym large);
  const SymNode *node_;
};

inline Sym select(Sym condition, Sym a, Sym b) { return Sym::apply(Fn::Select, {condition, a, b}); }
inline Sym negation(Sym a) { return Sym::apply(Fn::Not, {a}); }
inline Sym both(Sym a, Sym b) { return Sym::apply(Fn::Both, {a, b}); }
inline Sym either(Sym a, Sym b) { return negation(both(negation(a), negation(b))); }
/// 1 if the value is not zero or null.
Sym truth(Sym value);
/// One of the two, with no telling which.
inline Sym choice(Sym a, Sym b) { return select(Sym::unknown(), a, b); }
/// The difference of two addresses in bytes.
Sym distance(Sym a, Sym b);
/// Without conversions between integer types, for reasoning that only ever gives up on a doubt.
Sym withoutWraps(Sym value);
/// `a / b` if that is a polynomial and `b` is a single term.
std::optional<Sym> quotient(Sym a, Sym b);
/// The simpler equal of `function(operands)`, if one is known.
std::optional<Sym> simplify(Fn function, const std::vector<Sym> &operands, ScalarType type);
/// For people to read.
std::string toString(Sym value);

} // namespace hpdlc
