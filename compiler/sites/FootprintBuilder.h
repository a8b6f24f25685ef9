// Turns symbolic accesses into a footprint that the runtime can evaluate before the code runs.
#pragma once

#include "dependence/Resized.h"
#include "effects/Interpreter.h"
#include "sites/Facts.h"

namespace hpdlc {

class FootprintBuilder {
public:
  /// The flags of an access that only its policy knows.
  struct Flags {
    bool must, uniform, readModifyWrite, inPlace, copied, unvouched, mayMeet, sameValue;
    std::optional<Sym> times;
  };

  /// `accesses` are all that the code makes. Lambdas whose captures the footprint loads are added to
  /// `pinned`.
  FootprintBuilder(const Interpreter &interpreter, llvm::ArrayRef<Access> accesses,
                   std::vector<const clang::LambdaExpr *> &pinned);

  /// Whether the generated code can compute the pointer.
  bool canName(Sym pointer) const;
  /// Whether the memory is certain to be current on every rank, so that reading it needs nothing.
  bool isAlwaysCurrent(Sym base) const;
  /// Whether every iteration certainly makes the access, at exactly the offsets that the footprint will give.
  bool isMust(const Access &access) const;

  void add(ir::Verb verb, const Access &access, Flags flags = {});
  /// The code changes this variable, which the runtime need only hear of if a pointer leads there.
  void watch(const Access &write);
  /// Declares a read, unless it needs nothing. Returns false if the footprint cannot say where it is.
  bool addRead(const Access &access);
  void addContainer(const Resized &container, bool temporary);
  /// Says whether the code may print, use files, exit or throw, and which streams the runtime has to look at
  /// first.
  std::optional<Refusal> addBehaviour(const Effects &effects,
                                      llvm::function_ref<bool(Sym)> isExempt = nullptr);
  void addStream(Sym address);
  void addIndex(Sym index, Sym from, Sym step);
  /// Passes the size of the team that runs an OpenMP construct.
  void addTeam(const OpenMpOrigin &origin);
  /// Declares a temporary for an `int` of the generated code.
  void addGeneratedTemporary(const std::string &name);
  /// The local scalar at `variable` goes through a temporary.
  void passByCopy(Sym variable, bool writeOnly);
  /// With what the generated code cannot compute replaced by unknowns.
  Sym computable(Sym value) const;
  /// The value as an expression of the footprint, with whatever it needs declared.
  ir::Expr expression(Sym value) { return polynomial(computable(value)); }
  ir::Footprint &footprint() { return result_.body; }
  const std::vector<const clang::VarDecl *> &stackArrays() const { return stackArrays_; }
  SiteFootprint finish();

private:
  void addWatchedVariables();
  std::vector<Sym> guards(const Access &access, bool &complete) const;
  ir::Expr polynomial(Sym value);
  ir::Expr atom(Sym atom);
  ir::Expr argument(Sym atom);
  std::string claim(std::string wanted);

  const Interpreter &interpreter_;
  std::vector<const clang::LambdaExpr *> &pinned_;
  /// Memory in which the code changes integers.
  std::set<Sym> altered_;
  mutable std::map<Sym, Sym> computable_;
  std::map<Sym, ir::Expr> named_;
  /// The places of the footprint's accesses, by a hash of their expressions.
  std::map<std::size_t, std::vector<std::size_t>> lines_;
  std::map<Sym, bool> copies_;
  std::map<Sym, Access> watched_;
  std::set<std::string> taken_;
  std::vector<const clang::VarDecl *> stackArrays_;
  SiteFootprint result_;
};

} // namespace hpdlc
