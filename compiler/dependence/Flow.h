// Where the values in a piece of code go, by its syntax alone.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <map>
#include <set>

namespace hpdlc {

/// The code, without the bodies of its lambdas.
class Tree {
public:
  explicit Tree(const clang::Stmt *code);

  bool contains(const clang::Stmt *part) const { return parents_.contains(part); }
  /// Parentheses do not count. Null for the root, and for what it does not contain.
  const clang::Stmt *parentOf(const clang::Stmt *part) const;
  /// Also those in lambdas.
  std::vector<const clang::Expr *> mentionsOf(const clang::VarDecl *variable) const;
  /// Whether nothing is done with the object but to take its value.
  bool isOnlyRead(const clang::Expr *object) const;
  bool isDiscarded(const clang::Expr *value) const;

private:
  void add(const clang::Stmt *code, bool inLambda);

  std::map<const clang::Stmt *, const clang::Stmt *> parents_;
  std::multimap<const clang::Decl *, const clang::Expr *> mentions_;
};

/// The two sides of a built-in or trivial assignment, without their parentheses.
struct Assignment {
  const clang::Expr *target, *value;
  clang::BinaryOperatorKind kind;
};
std::optional<Assignment> assignmentIn(const clang::Stmt *code);

/// The assignments that some integers reach.
struct Reached {
  /// Those that store a value made from one, and those whose target one picks.
  std::set<const clang::Stmt *> stores, placements;
};

/// Follows a value through arithmetic that cannot trap, and through local constants. Returns a part of the
/// code in which it has any other use, such as a condition, a divisor or a call; or null.
const clang::Stmt *followValue(const Tree &tree, const clang::Expr *value, Reached &reached);

/// The assignment to whose value the integer is only added, in at least this many bits; or null.
const clang::Stmt *sumThatTakes(const Tree &tree, const clang::Expr *integer, std::int64_t bits,
                                const clang::ASTContext &context);

} // namespace hpdlc
