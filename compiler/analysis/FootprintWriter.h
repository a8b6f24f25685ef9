// Puts symbolic accesses into the text of a footprint (docs/internals/footprints.md).
#pragma once

#include "analysis/Interpreter.h"

namespace hpdl {

class FootprintWriter {
public:
  /// Lambdas whose captures the footprint loads are added to `pinned`.
  FootprintWriter(const Interpreter &interpreter, std::vector<const clang::LambdaExpr *> &pinned);

  /// Whether the generated code can compute the pointer.
  bool canName(Sym pointer) const;
  /// Whether the memory is certain to be current on every rank, so that reading it needs nothing.
  bool isAlwaysCurrent(Sym base) const;
  /// Whether every iteration certainly makes the access, at exactly the offsets that the footprint will give.
  bool isSure(const Access &access) const;

  /// `verb` includes the width, or the rule and type.
  void add(const std::string &verb, const Access &access, const std::string &flags = "");
  /// Declares a read, unless it needs nothing. Returns false if the footprint cannot say where it is.
  bool addRead(const Access &access);
  /// The local scalar at `variable` goes through a temporary.
  void passByCopy(Sym variable, bool writeOnly);
  void addLine(const std::string &line);
  /// The value as an expression, with whatever it needs declared.
  std::string print(Sym value);
  const std::vector<const clang::VarDecl *> &stackArrays() const { return stackArrays_; }
  Footprint finish();

private:
  /// With what the generated code cannot compute replaced by unknowns.
  Sym computable(Sym value) const;
  std::vector<Sym> guards(const Access &access, bool &complete) const;
  std::string printComputable(Sym value);
  std::string printAtom(Sym atom);
  std::string claim(Sym atom, std::string wanted);

  const Interpreter &interpreter_;
  std::vector<const clang::LambdaExpr *> &pinned_;
  /// Memory in which the code changes integers.
  std::set<Sym> steered_;
  std::map<Sym, std::string> names_;
  std::map<Sym, bool> copies_;
  std::set<std::string> taken_, said_;
  std::vector<const clang::VarDecl *> stackArrays_;
  Footprint footprint_;
  std::vector<std::string> lets_, lines_;
};

} // namespace hpdl
