// What the atoms of symbolic values stand for in the source: how generated code can pass them, and what
// messages call them. Entries are only ever added, and never depend on a path through the code.
#pragma once

#include "symbolic/Sym.h"

#include <clang/AST/ExprCXX.h>

#include <map>

namespace hpdlc {

/// A value that generated code passes to the runtime along with a footprint.
struct FootprintArgument {
  /// Integer and Pointer pass `expression`; Variable passes its address and size. Copy is a Variable that
  /// stands for a local scalar, whose address must not be taken: a temporary goes in its place.
  enum Kind { Integer, Pointer, Variable, Copy } kind = Integer;
  /// Source text that is valid at the site, unless `global` or `loopValue` is set.
  std::string expression;
  /// A variable at namespace scope that cannot be named at the site, as it is hidden or declared later.
  const clang::VarDecl *global = nullptr;
  /// Stands for what the generated code computes for collapsed loop `loopDepth`: the first value of its
  /// variable (for a range-for, the first iterator), its step in elements, with its sign, or the number of
  /// its iterations.
  enum LoopValue { None, First, Step, Count } loopValue = None;
  unsigned loopDepth = 0;
  /// For a Copy: the loop does not need the old value, which may be indeterminate.
  bool writeOnly = false;
  bool operator==(const FootprintArgument &) const = default;
};

/// How the generated code can pass an Input or a Variable.
struct Root {
  FootprintArgument argument;
  /// How a footprint declares it. Nothing if it cannot be named.
  std::optional<ir::Declaration::Kind> declaration;
  std::string name;
  const clang::VarDecl *variable = nullptr;
};

class Names {
public:
  bool isNamed(Sym atom) const { return roots_.contains(atom) && rootOf(atom).declaration; }
  const Root &rootOf(Sym atom) const { return roots_.at(atom); }
  /// The variable whose address the atom is, or null.
  const clang::VarDecl *variableAt(Sym base) const {
    return base.kind() == Sym::Variable ? rootOf(base).variable : nullptr;
  }
  /// Whether the base is the start of a variable, which no other such base can overlap.
  bool isVariable(Sym base) const;
  /// A name for a pointer or a load, from the variable and members that lead to it.
  std::string labelOf(Sym atom) const;
  /// The lambda whose captures lie at this address.
  const clang::LambdaExpr *closureAt(Sym address) const;
  /// How the analysed code itself writes the container at this address, or null.
  const clang::Expr *containerAt(Sym address) const;

  const Root &define(Sym atom, Root root) { return roots_[atom] = std::move(root); }
  void addMember(Sym value, llvm::StringRef name) { members_.emplace(value, name); }
  void addClosure(Sym address, const clang::LambdaExpr *lambda) { closures_[address] = lambda; }
  void addContainer(Sym address, const clang::Expr *container) { containers_.emplace(address, container); }

private:
  std::map<Sym, Root> roots_;
  std::map<Sym, std::string> members_;
  std::map<Sym, const clang::LambdaExpr *> closures_;
  std::map<Sym, const clang::Expr *> containers_;
};

} // namespace hpdlc
