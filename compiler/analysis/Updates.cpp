// Recognises the statements that accumulate: s += e, n++, m = fmax(m, e), if (e > m) { m = e; at = i; }.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdl {
namespace {

/// `target = target OP operands`.
struct Accumulation {
  const Expr *target = nullptr;
  std::string rule;
  std::vector<const Expr *> operands;
  /// The type in which it is computed.
  QualType working;
};

/// `candidate OP target`, by which the candidate replaces the target.
struct Contest {
  const Expr *candidate;
  std::string rule;
  /// The target holds the candidate rounded. The extreme is the same in any order, but its place is not.
  bool rounds;
};

const Expr *bare(const Expr *expression) { return expression->IgnoreUnlessSpelledInSource(); }

bool sameExpression(const Expr *a, const Expr *b, const ASTContext &context) {
  if (a->HasSideEffects(context, false) || bare(a)->getStmtClass() != bare(b)->getStmtClass()) return false;
  llvm::FoldingSetNodeID first, second;
  bare(a)->Profile(first, context, true);
  bare(b)->Profile(second, context, true);
  return first == second;
}

const char *ruleOf(BinaryOperatorKind op) {
  switch (op) {
  case BO_Add:
  case BO_Sub: return "sum";
  case BO_Mul:
  case BO_Div: return "product";
  case BO_And: return "and";
  case BO_Or: return "or";
  case BO_Xor: return "xor";
  case BO_LAnd: return "all";
  case BO_LOr: return "any";
  default: return nullptr;
  }
}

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

/// With `inverted`, the candidate wins where the test fails.
std::optional<Contest> contestIn(const Expr *test, const Expr *target, bool inverted,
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
  if (inverted) op = BinaryOperator::negateComparisonOp(op);
  return Contest{candidate,
                 op == BO_GT   ? "greater"
                 : op == BO_GE ? "greater_equal"
                 : op == BO_LT ? "less"
                               : "less_equal",
                 !exact};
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
  found.rule = name == "max" ? "greater" : "less";
  return true;
}

bool matchExtremum(const Expr *value, Accumulation &found, const ASTContext &context) {
  if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
    const bool keeps = sameExpression(found.target, choice->getTrueExpr(), context);
    const auto contest = contestIn(choice->getCond(), found.target, keeps, context);
    if (!contest || !(keeps || sameExpression(found.target, choice->getFalseExpr(), context)) ||
        !sameExpression(contest->candidate, keeps ? choice->getFalseExpr() : choice->getTrueExpr(), context))
      return false;
    found.rule = contest->rule;
    found.operands.push_back(contest->candidate);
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
  if (isSystem(callee) && (name.starts_with("fmax") || name.starts_with("fmin")) && name.size() <= 5) {
    found.rule = name.take_front(4);
    return found.target->getType()->isRealFloatingType();
  }
  // std::max, or a function that is `return a > b ? a : b;`.
  if (!context.hasSameUnqualifiedType(call->getType(), found.target->getType())) return false;
  if (isSystem(callee) && (name == "max" || name == "min")) {
    found.rule = std::string(name == "max" ? "greater" : "less") + (first ? "" : "_equal");
    return true;
  }
  const auto *body = dyn_cast_or_null<CompoundStmt>(callee->getBody());
  const auto *result = body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  const auto *choice =
      result && result->getRetValue() ? dyn_cast<ConditionalOperator>(bare(result->getRetValue())) : nullptr;
  if (!choice) return false;
  auto parameterIn = [](const Expr *arm) {
    const auto *name = dyn_cast<DeclRefExpr>(bare(arm));
    const auto *parameter = name ? dyn_cast<ParmVarDecl>(name->getDecl()) : nullptr;
    return parameter ? static_cast<int>(parameter->getFunctionScopeIndex()) : -2;
  };
  if (parameterIn(choice->getTrueExpr()) + parameterIn(choice->getFalseExpr()) != 1) return false;
  Accumulation inner;
  inner.target =
      bare(parameterIn(choice->getTrueExpr()) == !first ? choice->getTrueExpr() : choice->getFalseExpr());
  if (!context.hasSameUnqualifiedType(inner.target->getType(), found.target->getType()) ||
      !matchExtremum(choice, inner, context))
    return false;
  found.rule = inner.rule;
  return true;
}

std::optional<Accumulation> accumulationIn(const Expr *statement, const ASTContext &context) {
  if (const auto *unary = dyn_cast<UnaryOperator>(statement); unary && unary->isIncrementDecrementOp())
    return Accumulation{unary->getSubExpr(), "sum", {}, unary->getType()};
  const auto operation = operationIn(statement);
  if (!operation || !BinaryOperator::isAssignmentOp(operation->op)) return std::nullopt;
  Accumulation found{operation->left, "", {}, bare(operation->right)->getType()};
  if (operation->op != BO_Assign) {
    const BinaryOperatorKind op = BinaryOperator::getOpForCompoundAssignment(operation->op);
    if (!ruleOf(op) || (op == BO_Div && found.target->getType()->isIntegerType())) return std::nullopt;
    return Accumulation{found.target, ruleOf(op), {operation->right}, found.working};
  }
  const Expr *value = bare(operation->right);
  if (const auto chain = operationIn(value); chain && ruleOf(chain->op)) {
    found.rule = ruleOf(chain->op);
    if (!splitChain(value, found, context)) return std::nullopt;
    // `ok = ok && f(i)` stops calling f after a failure.
    const bool shortCircuits = BinaryOperator::isLogicalOp(chain->op);
    if (shortCircuits &&
        llvm::any_of(found.operands, [&](const Expr *e) { return e->HasSideEffects(context, false); }))
      return std::nullopt;
    return found;
  }
  return matchExtremum(value, found, context) ? std::optional(found) : std::nullopt;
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

} // namespace

void Interpreter::update(const Value &address, QualType type, const std::string &rule, const Expr *source) {
  Access access = accessTo(Access::Update, type);
  access.rule = rule;
  record(access, address, source);
  if (!isAggregate(type)) poke(address, type, anyValue(type, peek(address, type).sym));
}

bool Interpreter::runUpdate(const Expr *statement) {
  auto found = mode_ == Iteration ? accumulationIn(statement, context_) : std::nullopt;
  if (!found || found->target->refersToBitField()) return false;
  const QualType type = found->target->getType();
  const std::string name = scalarName(type, context_);
  if (name.empty() || name == "pointer") return false;
  if (const auto *variable = dyn_cast<DeclRefExpr>(bare(found->target));
      variable && frame().own.contains(variable->getDecl()) &&
      !variable->getDecl()->getType()->isReferenceType())
    return false;

  // The iteration's own values are followed exactly, as they may be subscripts.
  const Snapshot before = snapshot();
  const Value target = evaluate(found->target);
  const Sym base = target.sym.base();
  const auto offset = target.sym.offset().constant();
  if (base.kind() == Sym::Local || (offset && state_.written({base, *offset}, 1) >= Written::Usually)) {
    restore(before);
    return false;
  }
  const std::size_t accesses = effects_.accesses.size();
  const bool external = std::exchange(effects_.external, false);
  for (const Expr *operand : found->operands)
    if (const Value value = valueOf(operand); isAggregate(operand->getType()))
      touch(Access::Read, {value, operand->getType()}, operand, false);
  const bool skippable = found->rule == "all" || found->rule == "any";
  const bool acts =
      effects_.external || std::any_of(effects_.accesses.begin() + accesses, effects_.accesses.end(),
                                       [](const Access &one) { return one.kind != Access::Read; });
  effects_.external |= external;
  // A sum that is rounded to an integer at each step, or clipped to a bool, depends on the order.
  const bool rounds = isIntegerName(name) && !found->working->isIntegralOrEnumerationType();
  const bool clips = name == "bool" && (found->rule == "sum" || found->rule == "xor") &&
                     !(found->rule == "xor" && found->working->isBooleanType());
  if (name == "bool" && skippable) found->rule = found->rule == "all" ? "and" : "or";
  update(target, type, rounds || clips || (skippable && acts) ? "" : found->rule, found->target);
  return true;
}

bool Interpreter::runExtremum(const IfStmt *branch) {
  if (mode_ != Iteration || branch->getElse()) return false;
  std::vector<const Stmt *> statements;
  splitSequence(branch->getThen(), statements);
  std::vector<const Expr *> tests;
  splitConjunction(branch->getCond(), tests);

  const BinaryOperator *winner = nullptr;
  std::optional<Contest> contest;
  const Expr *deciding = nullptr;
  for (const Stmt *statement : statements) {
    const auto *expression = dyn_cast<Expr>(statement);
    const auto *assignment = expression ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
    if (!assignment || assignment->getOpcode() != BO_Assign || winner) continue;
    for (const Expr *test : tests)
      if (auto found = contestIn(test, assignment->getLHS(), false, context_);
          found && !(found->rounds && statements.size() > 1) &&
          sameExpression(found->candidate, assignment->getRHS(), context_))
        std::tie(winner, contest, deciding) = std::tuple(assignment, found, test);
  }
  if (!winner || winner->getLHS()->refersToBitField() || scalarName(winner->getType(), context_) == "pointer")
    return false;

  const Snapshot before = snapshot();
  const Value target = evaluate(winner->getLHS());
  const auto offset = target.sym.offset().constant();
  if (target.sym.base().kind() == Sym::Local ||
      (offset && state_.written({target.sym.base(), *offset}, 1) >= Written::Usually)) {
    restore(before);
    return false;
  }
  State skipped = State::unreachable();
  const bool external = effects_.external;
  bool decided = false;
  for (const Expr *test : tests) {
    if (test == deciding) {
      valueOf(contest->candidate);
      update(target, winner->getType(), contest->rule, winner->getLHS());
      // From here on, what runs depends on earlier iterations. Each write must be a companion of the target.
      leader_ = target.sym;
      effects_.external = false;
      decided = true;
    }
    const Sym outcome = test == deciding ? truth(Sym::unknown()) : condition(test);
    State failed = state_;
    failed.assume(negation(outcome));
    skipped.join(failed);
    state_.assume(outcome);
  }
  const std::size_t accesses = effects_.accesses.size();
  const std::map<Cell, State::Entry> entries = state_.entries;
  for (const Stmt *statement : statements)
    if (!isa<Expr>(statement) || bare(cast<Expr>(statement)) != winner) run(statement);
  leader_.reset();
  const bool changesLocals = llvm::any_of(entries, [&](const auto &entry) {
    const auto now = state_.entries.find(entry.first);
    return entry.first.base.kind() == Sym::Local &&
           (now == state_.entries.end() || now->second.value.sym != entry.second.value.sym);
  });
  const bool assignsOnly = llvm::all_of(statements, [&](const Stmt *statement) {
    const auto *expression = dyn_cast<Expr>(statement);
    const auto *assignment = expression ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
    const auto *call = expression ? dyn_cast<CXXOperatorCallExpr>(bare(expression)) : nullptr;
    const Expr *left = assignment && assignment->getOpcode() == BO_Assign ? assignment->getLHS()
                       : call && call->getOperator() == OO_Equal          ? call->getArg(0)
                                                                          : nullptr;
    if (!left) return false;
    const Snapshot now = snapshot();
    const bool shared = evaluate(left).sym.base().kind() != Sym::Local;
    restore(now);
    return shared;
  });
  const bool accumulates = std::any_of(effects_.accesses.begin() + accesses, effects_.accesses.end(),
                                       [](const Access &one) { return one.kind == Access::Update; });
  const bool pure = decided && assignsOnly && !changesLocals && !accumulates && !effects_.external;
  effects_.external |= external;
  if (!pure)
    restore(before);
  else
    state_.join(skipped);
  return pure;
}

} // namespace hpdl
