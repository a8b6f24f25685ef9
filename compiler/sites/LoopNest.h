// The headers of the loops that a directive shares.
#pragma once

#include "dependence/Distances.h"
#include "sites/Scope.h"

namespace hpdlc {

/// Looks through attributes, and through blocks of one statement.
const clang::Stmt *soleStatement(const clang::Stmt *code);

class LoopNest {
public:
  LoopNest(Scope &scope, Interpreter &interpreter, const Directive &directive)
      : scope_(scope), interpreter_(interpreter), directive_(directive) {}

  /// Binds the variables of the `depth` outer loops in the interpreter, and fills in the members below. The
  /// second loop may be given, if it is not the whole body of the first.
  std::optional<Refusal> enter(unsigned depth, const clang::Stmt *second = nullptr);

  /// Runs the body once, and then the rest of the increment.
  void runIteration();

  std::vector<Iterations> loops;
  /// The first value of each index, and the addresses of the loops' variables.
  std::vector<Sym> starts, variables;
  /// What replicated code evaluates before the loop.
  std::vector<const clang::Stmt *> header;
  /// What the bounds and steps read.
  std::vector<Access> fixed;
  /// The same, also at places that vary, each with the variable that it is in or null.
  std::vector<std::pair<Access, const clang::VarDecl *>> boundReads;
  /// A header runs code that the analysis does not follow, or that has effects.
  bool hasOpaqueHeader = false;
  const clang::Stmt *body = nullptr;
  /// What the increment does besides moving the variable.
  std::vector<const clang::Expr *> increments;

private:
  std::optional<Refusal> enterCounted(const clang::ForStmt &loop, unsigned level);
  std::optional<Refusal> enterRange(const clang::CXXForRangeStmt &loop);
  std::optional<Value> elementAt(clang::QualType type, Sym index);

  Scope &scope_;
  Interpreter &interpreter_;
  const Directive &directive_;
};

} // namespace hpdlc
