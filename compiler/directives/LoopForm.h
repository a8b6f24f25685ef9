// The one place that knows which loops are counted.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>

#include <variant>

namespace hpdlc {

/// `for (variable = start; variable OP bound; variable += step)`, with the comparison turned so that the
/// variable is on its left. The variable is an integer, a pointer or an iterator. This is syntax only:
/// whether the body changes the variable, the bound or the step is for the analysis to find.
struct CountedLoop {
  const clang::VarDecl *variable = nullptr;
  /// With the conversions that the comparison applies to it.
  const clang::Expr *bound = nullptr;
  /// BO_LT, BO_LE, BO_GT, BO_GE or BO_NE.
  clang::BinaryOperatorKind comparison = clang::BO_LT;
  /// Null for `++` and `--`.
  const clang::Expr *step = nullptr;
  bool subtracts = false;
  /// The form `for (i = n; i-- > 0;)`: the body sees one less than the test, and the last test steps too.
  bool stepsInTest = false;
  /// The other parts of an increment such as `i++, k += 2`. None of them names the variable.
  std::vector<const clang::Expr *> others = {};
};

struct NotCounted {
  clang::SourceLocation location;
  const char *reason;
};

std::variant<CountedLoop, NotCounted> countedLoop(const clang::ForStmt &loop,
                                                  const clang::ASTContext &context);

} // namespace hpdlc
