#include "effects/Accumulations.h"

#include "effects/Selectors.h"

#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdlc {

using ir::Rule;

std::optional<Rule> ruleOf(BinaryOperatorKind op) {
  switch (op) {
  case BO_Add:
  case BO_Sub: return Rule::Sum;
  case BO_Mul:
  case BO_Div: return Rule::Product;
  case BO_And: return Rule::And;
  case BO_Or: return Rule::Or;
  case BO_Xor: return Rule::Xor;
  case BO_LAnd: return Rule::All;
  case BO_LOr: return Rule::Any;
  default: return std::nullopt;
  }
}

void splitSequence(const Stmt *code, std::vector<const Stmt *> &parts) {
  const auto *comma = dyn_cast<BinaryOperator>(code);
  if (!isa<CompoundStmt>(code) && !(comma && comma->isCommaOp())) return parts.push_back(code);
  for (const Stmt *part : code->children()) splitSequence(part, parts);
}

void splitConjunction(const Expr *test, std::vector<const Expr *> &parts) {
  const auto *binary = dyn_cast<BinaryOperator>(bare(test));
  if (!binary || binary->getOpcode() != BO_LAnd) return parts.push_back(test);
  splitConjunction(binary->getLHS(), parts);
  splitConjunction(binary->getRHS(), parts);
}

namespace {

/// A built-in binary operator, or one of std::complex.
struct Operation {
  BinaryOperatorKind op;
  const Expr *left, *right;
};

std::optional<Operation> operationIn(const Expr *expression) {
  if (const auto *binary = dyn_cast<BinaryOperator>(expression))
    return Operation{binary->getOpcode(), binary->getLHS(), binary->getRHS()};
  const auto *call = dyn_cast<CXXOperatorCallExpr>(expression);
  if (!call || !call->isInfixBinaryOp() || standardName(call->getType()) != "complex" ||
      !call->getDirectCallee() || !isSystem(call->getDirectCallee()))
    return std::nullopt;
  return Operation{BinaryOperator::getOverloadedOpcode(call->getOperator()), call->getArg(0),
                   call->getArg(1)};
}

/// Whether the target stands once, and not negated, in a chain of one kind of operator.
bool splitChain(const Expr *value, Accumulation &found, const ASTContext &context) {
  if (sameExpression(found.target, value, context)) return true;
  const auto operation = operationIn(bare(value));
  if (!operation || !ruleOf(operation->op) || ruleOf(operation->op) != found.rule) return false;
  if (operation->op == BO_Div && bare(value)->getType()->isIntegerType()) return false;
  if (splitChain(operation->left, found, context))
    found.operands.push_back(operation->right);
  else if (operation->op != BO_Sub && operation->op != BO_Div && splitChain(operation->right, found, context))
    found.operands.push_back(operation->left);
  else
    return false;
  return true;
}

/// The type that holds the value exactly: `fabs` of a float is a double that a float holds.
QualType narrowestType(const Expr *value) {
  const auto *call = dyn_cast<CallExpr>(bare(value));
  return bare(call && call->getBuiltinCallee() == Builtin::BIfabs ? call->getArg(0) : value)->getType();
}

/// For `candidate op target`. With `inverted`, the candidate wins unless that holds.
Rule ruleOfComparison(BinaryOperatorKind op, bool inverted) {
  if (inverted) op = BinaryOperator::negateComparisonOp(op);
  return op == BO_GT   ? Rule::Greater
         : op == BO_GE ? Rule::GreaterEqual
         : op == BO_LT ? Rule::Less
                       : Rule::LessEqual;
}

/// `std::max({m, a, b})`.
bool matchListedExtremum(const CallExpr &call, Accumulation &found, const ASTContext &context) {
  const FunctionDecl *callee = call.getDirectCallee();
  const StringRef name = callee->isInStdNamespace() ? nameOf(callee) : "";
  const auto *wrapper = dyn_cast<CXXStdInitializerListExpr>(call.getArg(0)->IgnoreImplicit());
  const auto *list = wrapper ? dyn_cast<InitListExpr>(wrapper->getSubExpr()->IgnoreImplicit()) : nullptr;
  if ((name != "max" && name != "min") || !list || !list->getNumInits() ||
      !context.hasSameUnqualifiedType(call.getType(), found.target->getType()) ||
      !sameExpression(found.target, list->getInit(0), context))
    return false;
  llvm::append_range(found.operands, list->inits().drop_front());
  found.rule = name == "max" ? Rule::Greater : Rule::Less;
  return true;
}

bool matchExtremum(const Expr *value, Accumulation &found, const ASTContext &context) {
  if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
    const bool keeps = sameExpression(found.target, choice->getTrueExpr(), context);
    const auto winner = comparisonIn(choice->getCond(), found.target, keeps, context);
    if (!winner || !(keeps || sameExpression(found.target, choice->getFalseExpr(), context)) ||
        !sameExpression(winner->candidate, keeps ? choice->getFalseExpr() : choice->getTrueExpr(), context))
      return false;
    found.rule = winner->rule;
    found.inverted = keeps;
    found.repeats = true;
    found.operands.push_back(winner->candidate);
    return true;
  }
  const auto *call = dyn_cast<CallExpr>(value);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee) return false;
  if (call->getNumArgs() == 1) return matchListedExtremum(*call, found, context);
  if (call->getNumArgs() != 2) return false;
  // max(max(m, a), b) is two steps of one reduction.
  if (const auto *inner = dyn_cast<CallExpr>(bare(call->getArg(0)));
      inner && inner->getDirectCallee() == callee && isSystem(callee) &&
      matchExtremum(inner, found, context)) {
    found.operands.push_back(call->getArg(1));
    return true;
  }
  const bool first = sameExpression(found.target, call->getArg(0), context);
  if (!first && !sameExpression(found.target, call->getArg(1), context)) return false;
  found.operands.push_back(call->getArg(first));
  StringRef name = callee->getIdentifier() ? callee->getName() : "";
  name.consume_front("__builtin_");
  if (isSystem(callee) && llvm::is_contained({"fmax", "fmaxf", "fmaxl", "fmin", "fminf", "fminl"}, name)) {
    found.rule = name.starts_with("fmax") ? Rule::Fmax : Rule::Fmin;
    return found.target->getType()->isRealFloatingType();
  }
  // std::max, or a function like it.
  if (!context.hasSameUnqualifiedType(call->getType(), found.target->getType())) return false;
  if (callee->isInStdNamespace() && (name == "max" || name == "min")) {
    found.rule =
        name == "max" ? (first ? Rule::Greater : Rule::GreaterEqual) : (first ? Rule::Less : Rule::LessEqual);
    found.inverted = !first;
    return true;
  }
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (callee->isWeak() || (method && method->isVirtual()) || call->getCallee()->HasSideEffects(context))
    return false;
  const std::optional<Selector> selector = selectorOf(*callee);
  if (!selector) return false;
  found.inverted = selector->picksFirst == first;
  found.rule = ruleOfComparison(first ? BinaryOperator::reverseComparisonOp(selector->comparison)
                                      : selector->comparison,
                                found.inverted);
  return true;
}

void findMentions(const Stmt *code, SelfAssignment &found, const ASTContext &context) {
  if (!code || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(code)) return;
  if (code->getStmtClass() == found.target->getStmtClass() &&
      sameExpression(found.target, cast<Expr>(code), context))
    return found.mentions.push_back(cast<Expr>(code));
  for (const Stmt *child : code->children()) findMentions(child, found, context);
}

bool hasCall(const Stmt *code) {
  return code && (isa<CallExpr>(code) || llvm::any_of(code->children(), hasCall));
}

} // namespace

bool sameExpression(const Expr *a, const Expr *b, const ASTContext &context) {
  if (bare(a)->getStmtClass() != bare(b)->getStmtClass() || a->HasSideEffects(context, false)) return false;
  llvm::FoldingSetNodeID first, second;
  bare(a)->Profile(first, context, true);
  bare(b)->Profile(second, context, true);
  return first == second;
}

std::optional<Comparison> comparisonIn(const Expr *test, const Expr *target, bool inverted,
                                       const ASTContext &context) {
  const auto *comparison = dyn_cast<BinaryOperator>(bare(test));
  if (!comparison || !comparison->isRelationalOp()) return std::nullopt;
  BinaryOperatorKind op = comparison->getOpcode();
  const Expr *candidate = comparison->getLHS();
  if (sameExpression(target, candidate, context)) {
    candidate = comparison->getRHS();
    op = BinaryOperator::reverseComparisonOp(op);
  } else if (!sameExpression(target, comparison->getRHS(), context)) {
    return std::nullopt;
  }
  // If an integer target cannot hold the candidate exactly, the outcome depends on the order.
  const QualType held = target->getType(), offered = narrowestType(candidate),
                 compared = candidate->getType();
  const bool floating = held->isRealFloatingType() && compared->isRealFloatingType();
  const bool exact =
      context.hasSameUnqualifiedType(held, compared) ||
      (context.hasSameUnqualifiedType(held, offered) && (compared == context.IntTy || floating));
  if (!exact && !floating) return std::nullopt;
  return Comparison{candidate, ruleOfComparison(op, inverted), !exact};
}

std::optional<Accumulation> extremumIn(const Expr *value, const Expr *target, const ASTContext &context) {
  Accumulation found{target};
  return matchExtremum(value, found, context) ? std::optional(found) : std::nullopt;
}

std::vector<const Expr *> likeOperandsIn(const Expr *statement, const ASTContext &context) {
  const auto assignment = operationIn(statement);
  if (!assignment || assignment->op != BO_Assign || assignment->left->HasSideEffects(context, false))
    return {};
  std::vector<const Expr *> found, work{assignment->right};
  while (!work.empty()) {
    const Expr *part = bare(work.back());
    work.pop_back();
    if (const auto chain = operationIn(part); chain && ruleOf(chain->op))
      work.insert(work.end(), {chain->right, chain->left});
    else if (part != bare(assignment->right) && part->isLValue() &&
             context.hasSameUnqualifiedType(part->getType(), assignment->left->getType()))
      found.push_back(part);
  }
  return found;
}

std::optional<Accumulation> accumulationIn(const Expr *statement, const ASTContext &context,
                                           const Expr *alias) {
  if (const auto *unary = dyn_cast<UnaryOperator>(statement); unary && unary->isIncrementDecrementOp())
    return Accumulation{unary->getSubExpr(), Rule::Sum, {}, unary->getType()};
  const auto operation = operationIn(statement);
  if (!operation || !BinaryOperator::isAssignmentOp(operation->op)) return std::nullopt;
  Accumulation found{operation->left, std::nullopt, {}, bare(operation->right)->getType()};
  if (operation->op != BO_Assign) {
    const BinaryOperatorKind op = BinaryOperator::getOpForCompoundAssignment(operation->op);
    if (!ruleOf(op) || (op == BO_Div && found.target->getType()->isIntegerType())) return std::nullopt;
    return Accumulation{found.target, ruleOf(op), {operation->right}, found.working};
  }
  const Expr *value = bare(operation->right);
  if (const auto chain = operationIn(value); chain && ruleOf(chain->op)) {
    found.rule = ruleOf(chain->op);
    if (alias) found.target = alias;
    if (!splitChain(value, found, context)) return std::nullopt;
    found.target = operation->left;
    // `ok = ok && f(i)` stops calling f after a failure.
    const bool shortCircuits = BinaryOperator::isLogicalOp(chain->op);
    if (shortCircuits &&
        llvm::any_of(found.operands, [&](const Expr *e) { return e->HasSideEffects(context, false); }))
      return std::nullopt;
    return found;
  }
  return matchExtremum(value, found, context) ? std::optional(found) : std::nullopt;
}

std::optional<SelfAssignment> selfAssignmentIn(const Expr *statement, const ASTContext &context) {
  const auto *builtIn = dyn_cast<BinaryOperator>(statement);
  const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(statement);
  if (!(builtIn && builtIn->getOpcode() == BO_Assign) &&
      !(overloaded && overloaded->getOperator() == OO_Equal))
    return std::nullopt;
  const Expr *target = (builtIn ? builtIn->getLHS() : overloaded->getArg(0))->IgnoreParens(),
             *value = builtIn ? builtIn->getRHS() : overloaded->getArg(1);
  if (target->refersToBitField() || !target->isLValue() ||
      !(isAggregate(target->getType()) || hasCall(value)))
    return std::nullopt;
  SelfAssignment found{statement, target, {target}};
  findMentions(value, found, context);
  return found.mentions.size() > 1 ? std::optional(found) : std::nullopt;
}

} // namespace hpdlc
