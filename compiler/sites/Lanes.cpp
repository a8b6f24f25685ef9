#include "sites/Lanes.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"
#include "directives/LoopForm.h"
#include "models/NameList.h"
#include "sites/Clauses.h"
#include "sites/LoopNest.h"
#include "sites/Vectors.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {
namespace {

bool allParts(const Stmt *code, llvm::function_ref<bool(const Stmt *)> holds) {
  return !code || (holds(code) &&
                   llvm::all_of(code->children(), [&](const Stmt *one) { return allParts(one, holds); }));
}

/// Whether a copy of the code means the same, and names all the variables that it touches.
bool canBeCopied(const Stmt *code) {
  const auto isAutomatic = [](const Decl *one) {
    const auto *variable = dyn_cast<VarDecl>(one);
    return variable && variable->hasLocalStorage() && variable->getType()->isArithmeticType();
  };
  if (const auto *declarations = dyn_cast<DeclStmt>(code))
    return llvm::all_of(declarations->decls(), isAutomatic);
  if (const auto *call = dyn_cast<CallExpr>(code)) {
    const FunctionDecl *callee = call->getDirectCallee();
    return callee && (isSystem(callee) || callee->getBuiltinID() != 0) &&
           (callee->getOverloadedOperator() == OO_Subscript ||
            listed("abs fabs fabsf fmax fmaxf max", nameOf(callee)));
  }
  return isa<CompoundStmt, IfStmt, NullStmt>(code) ||
         (isa<Expr>(code) && !isa<LambdaExpr, StmtExpr, CXXConstructExpr, SourceLocExpr>(code));
}

/// Whether OpenMP takes the header, and counts the iterations as the language does.
bool isCanonical(const ForStmt &loop, Sym start, const ASTContext &context) {
  const auto form = std::get<CountedLoop>(countedLoop(loop, context));
  const QualType type = form.variable->getType();
  const auto *test = dyn_cast<BinaryOperator>(loop.getCond());
  const auto *declarations = dyn_cast_or_null<DeclStmt>(loop.getInit());
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(loop.getInit());
  const auto names = [&](const Expr *one) {
    const auto *reference = dyn_cast<DeclRefExpr>(one->IgnoreImpCasts());
    return reference && reference->getDecl() == form.variable;
  };
  const auto *increment = dyn_cast_or_null<UnaryOperator>(loop.getInc());
  if (!test || !names(test->getLHS()) || (form.comparison != BO_LT && form.comparison != BO_LE) ||
      !increment || !increment->isIncrementOp() || !names(increment->getSubExpr()) ||
      !type->isBuiltinType() || context.isPromotableIntegerType(type))
    return false;
  const bool starts = declarations
                          ? declarations->isSingleDecl() && declarations->getSingleDecl() == form.variable &&
                                form.variable->getInitStyle() == VarDecl::CInit
                          : assignment && assignment->getOpcode() == BO_Assign && names(assignment->getLHS());
  const QualType compared = test->getLHS()->getType();
  return starts && (context.hasSameUnqualifiedType(compared, type) ||
                    (type->isSignedIntegerType() && compared->isUnsignedIntegerType() &&
                     start.constant().value_or(-1) >= 0));
}

/// Whether each array is walked element by element, and one that is written is touched nowhere else.
bool walksInStep(const Interpreter &interpreter, const LoopNest &nest) {
  const Sym index = nest.loops.back().index;
  const std::vector<Access> &accesses = interpreter.effects().accesses;
  return llvm::all_of(accesses, [&](const Access &access) {
    if (localScalar(interpreter, access.base)) return true;
    const auto rate = rateOf(access, index);
    // A footprint tells the rows of a table apart only by the outermost index.
    const bool isOwnRow = nest.loops.size() == 2 && !access.base.mentions(index) &&
                          !access.base.has(Sym::Uncertain | Sym::Inner);
    if (!rate || !(access.base.invariant() || isOwnRow)) return false;
    return access.kind == Access::Read ||
           (*rate != 0 && !access.altersLoads() && llvm::all_of(accesses, [&](const Access &other) {
             return other.base != access.base || other.offset == access.offset;
           }));
  });
}

/// Adds what OpenMP has to know of a variable that the loop changes. Returns false if lanes cannot share it.
bool addVariable(Lanes &lanes, const VarDecl &variable, const std::vector<const Access *> &uses,
                 bool reduced) {
  const std::string name = variable.getNameAsString();
  const Access &first = *uses.front();
  if (!reduced) {
    lanes.clauses += " private(" + name + ")";
    return llvm::all_of(
        uses, [](const Access *use) { return use->kind == Access::Write || use->written == Written::Yes; });
  }
  const auto isAlike = [&](const Access *use) {
    return use->kind == Access::Update && use->rule == first.rule;
  };
  if (!llvm::all_of(uses, isAlike) || !variable.getType()->isBuiltinType() ||
      variable.getType()->isBooleanType())
    return false;
  lanes.clauses += (first.rule == ir::Rule::Sum ? " reduction(+ : " : " reduction(max : ") + name + ")";
  if (first.rule == ir::Rule::Sum) return true;
  // The lanes would not know which of two zeros came first, nor keep a NaN that they start from.
  if (first.type.isFloating())
    lanes.conditions.push_back(
        (first.rule == ir::Rule::Greater ? "__builtin_isgreaterequal(" : "__builtin_isgreater(") + name +
        ", 0)");
  if (first.rule != ir::Rule::Fmax)
    return first.rule == ir::Rule::Greater || first.rule == ir::Rule::GreaterEqual;
  return variable.getType()->isSpecificBuiltinType(BuiltinType::Double) &&
         allParts(lanes.loop->getBody(), [&](const Stmt *part) {
           const auto *call = dyn_cast<CallExpr>(part);
           const auto isVariable = [&](const Expr *one) {
             const auto *reference = dyn_cast<DeclRefExpr>(one->IgnoreParenImpCasts());
             return reference && reference->getDecl() == &variable;
           };
           if (!call || llvm::none_of(call->arguments(), isVariable)) return true;
           const auto *callee = dyn_cast<DeclRefExpr>(call->getCallee()->IgnoreImpCasts());
           if (!callee || callee->hasQualifier() || callee->hasExplicitTemplateArgs()) return false;
           lanes.calls.push_back(callee->getLocation());
           return call->getType()->isSpecificBuiltinType(BuiltinType::Double);
         });
}

} // namespace

std::optional<Lanes> planLanes(Scope &scope, const Interpreter &outer, const Directive &directive,
                               const std::vector<Role> &roles) {
  std::set<const VarDecl *> reduced;
  bool reducesReals = false;
  for (const Role &role : roles) {
    const VarDecl *scalar = localScalar(outer, role.access.base);
    if (role.kind == Role::Reduce) reduced.insert(scalar);
    reducesReals |= role.kind == Role::Reduce && role.access.type.isFloating();
    if (scalar ? role.kind != Role::Reduce && role.kind != Role::Private && role.kind != Role::Unneeded
               : role.kind != Role::Write)
      return std::nullopt;
  }
  Lanes lanes;
  unsigned depth = 0;
  for (const Stmt *code = directive.body; isa<ForStmt>(soleStatement(code));
       code = lanes.loop->getBody(), depth++)
    lanes.loop = cast<ForStmt>(soleStatement(code));
  if (!reducesReals || depth < 2 || depth > 3 || isChecked(scope.program.context) ||
      !allParts(lanes.loop->getBody(), canBeCopied))
    return std::nullopt;

  Interpreter interpreter = scope.interpreter(Options::iteration());
  LoopNest nest(scope, interpreter, directive);
  if (nest.enter(depth) || !isCanonical(*lanes.loop, nest.starts.back(), scope.program.context) ||
      !localScalar(interpreter, nest.variables.back()))
    return std::nullopt;
  nest.runIteration();
  const Effects &effects = interpreter.effects();
  if (effects.external() || !effects.obstacles.empty() || effects.readsAnything ||
      !effects.searches.empty() || !walksInStep(interpreter, nest))
    return std::nullopt;

  std::set<Sym> seen;
  for (const Access &write : effects.accesses) {
    const VarDecl *variable = localScalar(interpreter, write.base);
    if (!variable || write.kind == Access::Read || !seen.insert(write.base).second) continue;
    std::vector<const Access *> uses;
    for (const Access &use : effects.accesses)
      if (use.base == write.base) uses.push_back(&use);
    if (llvm::is_contained(nest.variables, write.base) ||
        llvm::any_of(nest.boundReads, [&](const auto &read) { return read.second == variable; }) ||
        variable->getDeclContext() != scope.function ||
        !addVariable(lanes, *variable, uses, reduced.contains(variable)))
      return std::nullopt;
  }
  return lanes.clauses.empty() ? std::nullopt : std::optional(lanes);
}

} // namespace hpdlc
