// Recognises, by their form alone, the expressions that accumulate.
#pragma once

#include "basic/Types.h"

namespace hpdlc {

/// `target = target OP operands`.
struct Accumulation {
  const clang::Expr *target = nullptr;
  std::optional<ir::Rule> rule;
  std::vector<const clang::Expr *> operands;
  /// The type in which it is computed.
  clang::QualType working;
  /// An extreme that is replaced unless a comparison holds.
  bool inverted = false;
  /// The target or the operand is evaluated once more, whichever wins a comparison.
  bool repeats = false;
};

/// An assignment whose right side names its target too.
struct SelfAssignment {
  const clang::Expr *statement, *target;
  /// On both sides.
  std::vector<const clang::Expr *> mentions;
};

/// `candidate OP target`, by which the candidate replaces the target.
struct Comparison {
  const clang::Expr *candidate;
  ir::Rule rule;
  /// The target holds the candidate rounded. The extreme is the same in any order, but its place is not.
  bool rounds;
};

/// Without parentheses and whatever else the user did not write.
inline const clang::Expr *bare(const clang::Expr *expression) {
  return expression->IgnoreUnlessSpelledInSource();
}
/// Whether they are written alike, and have no side effect.
bool sameExpression(const clang::Expr *a, const clang::Expr *b, const clang::ASTContext &context);

/// The rule by which a chain of this operator combines its operands.
std::optional<ir::Rule> ruleOf(clang::BinaryOperatorKind op);
/// Appends the statements of a block, or the operands of commas; and the operands of `&&`.
void splitSequence(const clang::Stmt *code, std::vector<const clang::Stmt *> &parts);
void splitConjunction(const clang::Expr *test, std::vector<const clang::Expr *> &parts);

/// If the value is the greater or the lesser of the target and other operands.
std::optional<Accumulation> extremumIn(const clang::Expr *value, const clang::Expr *target,
                                       const clang::ASTContext &context);
/// The operands of the chain in `target = a + b`, that are lvalues of the target's type.
std::vector<const clang::Expr *> likeOperandsIn(const clang::Expr *statement,
                                                const clang::ASTContext &context);
/// `alias` is one of those, if it is known to be the target under another name.
std::optional<Accumulation> accumulationIn(const clang::Expr *statement, const clang::ASTContext &context,
                                           const clang::Expr *alias = nullptr);
std::optional<SelfAssignment> selfAssignmentIn(const clang::Expr *statement,
                                               const clang::ASTContext &context);
/// With `inverted`, the candidate wins where the test fails.
std::optional<Comparison> comparisonIn(const clang::Expr *test, const clang::Expr *target, bool inverted,
                                       const clang::ASTContext &context);

} // namespace hpdlc
