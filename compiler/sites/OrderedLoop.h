// What the policy for an `ordered` loop has instead of the user's word. With a depth of 2, the loop may
// become a pipeline; with 1, a scan.
#pragma once

#include "dependence/Roles.h"
#include "sites/Totals.h"

namespace hpdlc {

class OrderedLoop {
public:
  OrderedLoop(Scope &scope, Interpreter &interpreter, const Directive &directive, LoopNest &nest)
      : scope_(scope), interpreter_(interpreter), directive_(directive), nest_(nest) {}

  /// These stand for the functions of LoopNest, and allow statements around the inner loop.
  std::optional<Refusal> enter(unsigned depth);
  std::optional<Refusal> runIteration();

  /// Before the obstacles are judged. It drops what OpenMP says of its threads, which proves nothing here.
  std::optional<Refusal> admit(Effects &effects, Clauses &clauses) const;
  std::variant<std::vector<Role>, Refusal> assignRoles(Effects &effects, const Clauses &clauses);
  /// Completes a footprint that has all that an `independent` loop would have.
  std::optional<Refusal> describe(FootprintBuilder &builder, const Effects &effects) const;
  /// Whether a pipeline has to keep track of which iteration is the last to set errno.
  bool reordersErrno() const;
  void explain(const Effects &effects, const std::vector<Role> &roles) const;

  RowStatements rows;

private:
  std::optional<Refusal> checkRowVariables() const;
  std::optional<Refusal> checkRowAccesses(const std::vector<Access> &accesses) const;
  std::optional<Refusal> checkBounds(const std::vector<Access> &accesses) const;
  /// Whether every stage may run this statement before the inner loop again.
  bool isRepeatable(const clang::Stmt *statement) const;

  Scope &scope_;
  Interpreter &interpreter_;
  const Directive &directive_;
  LoopNest &nest_;
  /// All the statements before the inner loop.
  std::vector<const clang::Stmt *> before_;
  /// For each access: the statement around the inner loop that makes it, or null.
  std::vector<const clang::Stmt *> makers_;
  std::vector<Total> totals_;
};

/// Of the reasons why a loop is no pipeline and no scan, the one to report, in words that fit `ordered`.
Refusal moreTelling(const Refusal &asNest, const Refusal &asLoop);

} // namespace hpdlc
