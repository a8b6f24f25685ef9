#include "directives/LoopForm.h"

#include <clang/AST/ExprCXX.h>

namespace hpdlc {
namespace {

using namespace clang;

/// A built-in or overloaded operator. `right` is null for `++` and `--`, which count as `+=` and `-=`.
struct Operation {
  BinaryOperatorKind kind;
  const Expr *left, *right;
};

/// Without parentheses, temporaries, and the copies and conversions that passing an iterator brings.
const Expr *bare(const Expr *expression) {
  for (const Expr *previous = nullptr; expression != previous;) {
    previous = expression;
    expression = expression->IgnoreImplicit()->IgnoreParens();
    const auto *copy = dyn_cast<CXXConstructExpr>(expression);
    if (copy && copy->getNumArgs() == 1 && copy->getParenOrBraceRange().isInvalid())
      expression = copy->getArg(0);
    if (const auto *cast = dyn_cast<ExplicitCastExpr>(expression); cast && cast->getType()->isVoidType())
      expression = cast->getSubExpr();
  }
  return expression;
}

std::optional<Operation> operation(const Expr *expression) {
  if (!expression) return std::nullopt;
  // IgnoreImplicit leaves a rewritten comparison whole.
  expression = bare(expression);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression))
    return Operation{binary->getOpcode(), binary->getLHS(), binary->getRHS()};
  if (const auto *unary = dyn_cast<UnaryOperator>(expression); unary && unary->isIncrementDecrementOp())
    return Operation{unary->isIncrementOp() ? BO_AddAssign : BO_SubAssign, unary->getSubExpr(), nullptr};
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return Operation{rewritten->getOperator(), rewritten->getLHS(), rewritten->getRHS()};
  const auto *call = dyn_cast<CXXOperatorCallExpr>(expression);
  if (!call) return std::nullopt;
  if (call->getOperator() == OO_PlusPlus) return Operation{BO_AddAssign, call->getArg(0), nullptr};
  if (call->getOperator() == OO_MinusMinus) return Operation{BO_SubAssign, call->getArg(0), nullptr};
  if (!call->isInfixBinaryOp()) return std::nullopt;
  return Operation{BinaryOperator::getOverloadedOpcode(call->getOperator()), call->getArg(0),
                   call->getArg(1)};
}

const VarDecl *variableOf(const Expr *expression) {
  const auto *reference = dyn_cast<DeclRefExpr>(bare(expression));
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

bool mentions(const Stmt *code, const VarDecl *variable) {
  if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) return false;
  if (const auto *reference = dyn_cast<DeclRefExpr>(code)) return reference->getDecl() == variable;
  return llvm::any_of(code->children(), [&](const Stmt *child) { return mentions(child, variable); });
}

// increment = ++v | v++ | --v | v-- | v += step | v -= step | v = v + step | v = step + v | v = v - step
bool readIncrement(const Expr *increment, CountedLoop &loop) {
  const auto outer = operation(increment);
  loop.variable = outer ? variableOf(outer->left) : nullptr;
  if (!loop.variable) return false;
  if (outer->kind == BO_AddAssign || outer->kind == BO_SubAssign) {
    loop.step = outer->right;
    loop.subtracts = outer->kind == BO_SubAssign;
    return true;
  }
  const auto sum = outer->kind == BO_Assign ? operation(outer->right) : std::nullopt;
  if (!sum || (sum->kind != BO_Add && sum->kind != BO_Sub)) return false;
  loop.subtracts = sum->kind == BO_Sub;
  if (variableOf(sum->left) == loop.variable)
    loop.step = sum->right;
  else if (!loop.subtracts && variableOf(sum->right) == loop.variable)
    loop.step = sum->left;
  return loop.step != nullptr;
}

// condition = v OP bound | bound OP v
bool readCondition(const Expr *condition, CountedLoop &loop) {
  const auto test = operation(condition);
  if (!test || (!BinaryOperator::isRelationalOp(test->kind) && test->kind != BO_NE)) return false;
  const bool onLeft = variableOf(test->left) == loop.variable;
  loop.bound = onLeft ? test->right : test->left;
  loop.comparison = onLeft ? test->kind : BinaryOperator::reverseComparisonOp(test->kind);
  return onLeft || variableOf(test->right) == loop.variable;
}

// increments = expression {"," expression}, of which one is an increment of the variable that the condition
// tests
bool readIncrements(const ForStmt &statement, CountedLoop &loop) {
  std::vector<const Expr *> parts{statement.getInc()};
  for (auto comma = operation(parts[0]);
       comma && comma->kind == BO_Comma && isa<BinaryOperator>(bare(parts[0])); comma = operation(parts[0])) {
    parts[0] = comma->right;
    parts.insert(parts.begin(), comma->left);
  }
  if (parts.size() == 1) return readIncrement(parts[0], loop);
  for (const Expr *part : parts) {
    loop = {};
    if (!readIncrement(part, loop) || !readCondition(statement.getCond(), loop)) continue;
    llvm::copy_if(parts, std::back_inserter(loop.others), [&](const Expr *other) { return other != part; });
    return llvm::none_of(loop.others, [&](const Expr *other) { return mentions(other, loop.variable); });
  }
  return false;
}

// countdown = v-- OP bound, with no increment
bool readCountdown(const ForStmt &statement, CountedLoop &loop) {
  const auto test =
      statement.getInc() || statement.getConditionVariable() ? std::nullopt : operation(statement.getCond());
  const auto *step = test ? dyn_cast<UnaryOperator>(test->left->IgnoreParenImpCasts()) : nullptr;
  if (!step || step->getOpcode() != UO_PostDec || !step->getType()->isIntegerType() ||
      (test->kind != BO_GT && test->kind != BO_NE))
    return false;
  loop = {variableOf(step->getSubExpr()), test->right, test->kind, nullptr, true, true};
  return loop.variable != nullptr;
}

/// Whether the class or a base has the subscript that only random-access iterators have.
bool hasSubscript(const CXXRecordDecl *record, const ASTContext &context) {
  if (!record || !record->hasDefinition()) return false;
  const DeclarationName name =
      const_cast<ASTContext &>(context).DeclarationNames.getCXXOperatorName(OO_Subscript);
  return !record->lookup(name).empty() || llvm::any_of(record->bases(), [&](const CXXBaseSpecifier &base) {
    return hasSubscript(base.getType()->getAsCXXRecordDecl(), context);
  });
}

} // namespace

std::variant<CountedLoop, NotCounted> countedLoop(const ForStmt &loop, const ASTContext &context) {
  const auto at = [&](const Expr *part) { return part ? part->getBeginLoc() : loop.getForLoc(); };
  CountedLoop counted;
  const bool countdown = readCountdown(loop, counted);
  if (!countdown && !readIncrements(loop, counted))
    return NotCounted{at(loop.getInc()), "its increment must be 'i++', 'i--', 'i += step' or 'i -= step'"};
  if (!countdown && (loop.getConditionVariable() || !readCondition(loop.getCond(), counted)))
    return NotCounted{at(loop.getCond()),
                      "its condition must compare its variable with a bound, by <, <=, >, >= or !="};

  const QualType type = counted.variable->getType().getNonReferenceType();
  const bool isInteger = type->isIntegerType() && !type->isBooleanType() && context.getTypeSize(type) <= 64;
  if (!isInteger && !type->isPointerType() && !hasSubscript(type->getAsCXXRecordDecl(), context))
    return NotCounted{at(loop.getInc()),
                      "its variable must be an integer, a pointer or a random-access iterator"};
  if (mentions(counted.bound, counted.variable))
    return NotCounted{at(counted.bound), "its bound depends on its variable"};
  if (mentions(counted.step, counted.variable))
    return NotCounted{at(counted.step), "its step depends on its variable"};
  if (counted.step && !counted.step->getType()->isIntegerType())
    return NotCounted{at(counted.step), "its step must be an integer"};
  // Such a comparison rounds the variable, from 2^24 on.
  if (counted.bound->getType()->isSpecificBuiltinType(BuiltinType::Float))
    return NotCounted{at(counted.bound), "its bound is a 'float'; convert it to an integer or to 'double'"};
  return counted;
}

} // namespace hpdlc
