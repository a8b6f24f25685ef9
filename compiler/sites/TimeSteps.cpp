#include "sites/TimeSteps.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"
#include "directives/LoopForm.h"
#include "program/Linkage.h"
#include "sites/Clauses.h"

#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdlc {
namespace {

/// What keeps tiles from running this access of a shared loop. A new verb has to be given a case.
std::optional<Reason> obstacleToTiling(const ir::Footprint &footprint, const ir::Access &access) {
  switch (access.verb) {
  case ir::Verb::Read: return std::nullopt;
  case ir::Verb::Write:
  case ir::Verb::Update:
    if (footprint.nodes[access.offset].op == ir::Op::Number && footprint.nodes[access.pointer].sources == 0)
      return Reason::StepSingleValue;
    return std::nullopt;
  case ir::Verb::Place:
  case ir::Verb::Reduce:
  case ir::Verb::With: return Reason::StepReduction;
  case ir::Verb::Scratch: return Reason::StepLiveTemporary;
  case ir::Verb::Private: return Reason::StepOuterTemporary;
  case ir::Verb::Release:
  case ir::Verb::String:
  case ir::Verb::Vector: break;
  }
  return Reason::StepResize;
}

/// Of several reasons, the one that comes first in their table.
std::optional<Reason> obstacleToTiling(const ir::Footprint &footprint) {
  std::set<Reason> reasons;
  for (const ir::Access &access : footprint.accesses)
    if (const auto reason = obstacleToTiling(footprint, access)) reasons.insert(*reason);
  if (!footprint.limits.empty()) reasons.insert(Reason::StepLimit);
  if (footprint.anything) reasons.insert(Reason::StepLoopReadsAnything);
  if (footprint.effects || footprint.throws) reasons.insert(Reason::StepLoopActs);
  if (footprint.schedule != ir::Footprint::Clause::None &&
      footprint.schedule != ir::Footprint::Clause::Static)
    reasons.insert(Reason::StepSchedule);
  return reasons.empty() ? std::nullopt : std::optional(*reasons.begin());
}

/// Library functions that only find values in an object.
constexpr StringRef accessors[] = {"size",   "ssize", "empty", "data", "get", "begin", "end",
                                   "cbegin", "cend",  "front", "back", "min", "max",   "move"};

/// Whether a swap only exchanges the bytes of the two objects, so that putting those back undoes it.
bool swapsBytes(QualType type, const ASTContext &context) {
  const StringRef name = standardName(type);
  if (type.isTriviallyCopyableType(context) || name == "vector" || name == "unique_ptr") return true;
  const CXXRecordDecl *record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (!record || isSystem(record) || !record->hasMoveConstructor() || !record->hasMoveAssignment())
    return false;
  const auto isOwnWork = [](const CXXMethodDecl *method) {
    const auto *constructor = dyn_cast<CXXConstructorDecl>(method);
    return method->isUserProvided() &&
           (isa<CXXDestructorDecl>(method) || method->isMoveAssignmentOperator() ||
            (constructor && constructor->isMoveConstructor()));
  };
  return llvm::none_of(record->methods(), isOwnWork) &&
         llvm::all_of(record->fields(), [&](auto *field) { return swapsBytes(field->getType(), context); }) &&
         llvm::all_of(record->bases(), [&](auto &base) { return swapsBytes(base.getType(), context); });
}

/// Whether a library call does the same each time, and nothing that restoring cells would not undo.
bool isRepeatable(const CallExpr &call, const FunctionDecl &callee) {
  const ASTContext &context = callee.getASTContext();
  if (const unsigned id = callee.getBuiltinID();
      id && (context.BuiltinInfo.isConst(id) || context.BuiltinInfo.isConstWithoutErrnoAndExceptions(id) ||
             context.BuiltinInfo.isConstWithoutExceptions(id)))
    return true;
  if (!context.getLangOpts().CPlusPlus || callee.isExternC()) return false;
  const auto allArguments = [&](auto holds) {
    return call.getNumArgs() > 0 &&
           llvm::all_of(call.arguments(), [&](const Expr *one) { return holds(one->getType()); });
  };
  const StringRef name = callee.getIdentifier() ? callee.getName() : "";
  const OverloadedOperatorKind op = callee.getOverloadedOperator();
  if (name == "swap") return allArguments([&](QualType type) { return swapsBytes(type, context); });
  if (llvm::is_contained(accessors, name) || op == OO_Subscript || op == OO_Arrow) return true;
  if (op != OO_None)
    return op != OO_Call &&
           allArguments([&](QualType type) { return type.isTriviallyCopyableType(context); });
  return callee.isInStdNamespace() && callee.getReturnType()->isArithmeticType() &&
         allArguments([](QualType type) { return type->isArithmeticType(); });
}

/// What replicated code evaluates before a shared loop runs.
std::vector<const Stmt *> headerOf(const Stmt *loop) {
  if (const auto *counted = dyn_cast<ForStmt>(loop))
    return {counted->getInit(), counted->getCond(), counted->getInc()};
  const auto *over = cast<CXXForRangeStmt>(loop);
  return {over->getInit(), over->getRangeStmt(), over->getBeginStmt(), over->getEndStmt(), over->getCond()};
}

const Stmt *firstLoopIn(const Stmt *code) {
  while (code && !isa<ForStmt, CXXForRangeStmt>(code))
    code = code->children().empty() ? nullptr : *code->child_begin();
  return code;
}

/// One step is the body, the increment and the condition, in that order.
class Step {
public:
  Step(Scope &scope, const SiteIndex &sites)
      : scope_(scope), program_(scope.program), sites_(sites),
        interpreter_(scope.interpreter({.followsMoves = true})) {}

  /// Says why not, if the loop has directives and does not qualify.
  std::optional<TimeLoop> analyse(const Stmt *loop, const Stmt *body, const Expr *increment,
                                  const Expr *condition) {
    for (const Stmt *part : std::initializer_list<const Stmt *>{body, increment, condition}) survey(part);
    if (!hasDirectives_) return std::nullopt;
    if (!condition) refuse(Reason::StepNoCondition);
    if (!why_) interpret(body, increment, condition);
    if (!why_) checkOverlaps();
    SiteFootprint cells = !why_ ? describeCells() : SiteFootprint();
    scope_.remark(loop->getBeginLoc(),
                  !why_ ? "this time loop runs several steps per exchange, if its arrays are split by rows, "
                          "are read only near each iteration's row, and do not fit in the cache"
                        : "this time loop runs one step per exchange: " + why_->text());
    return !why_ ? std::optional(TimeLoop{condition, std::move(cells)}) : std::nullopt;
  }

private:
  void refuse(const Cause &why) {
    if (!why_) why_ = why;
  }
  void refuse(const Stmt *culprit, Reason why) { refuse({why, scope_.textOf(culprit)}); }

  void surveyDirective(const Directive &directive) {
    hasDirectives_ = true;
    const std::string line =

        std::to_string(program_.linkage.unitOf(directive.marker)
                           .context.getSourceManager()
                           .getPresumedLineNumber(directive.location));
    const DirectiveSite *site = sites_.lookup(&directive);
    if (directive.kind != Directive::Independent || (site && site->footprint.body.ordered))
      return refuse({Reason::StepOtherDirective, line});
    if (!site || !site->translated || !site->switches.empty()) return refuse({Reason::StepSerialLoop, line});
    if (directive.openMp && !directive.openMp->condition.empty())
      return refuse({Reason::StepSerialLoop, line});
    if (const auto reason = obstacleToTiling(site->footprint.body)) return refuse({*reason, line});
    const Stmt *loop = directive.body;
    for (unsigned level = 0; level < site->depth && (loop = firstLoopIn(loop)); level++) {
      for (const Stmt *part : headerOf(loop)) survey(part);
      loop = isa<ForStmt>(loop) ? cast<ForStmt>(loop)->getBody() : nullptr;
    }
  }

  void surveyCall(const Expr *call, const FunctionDecl *callee) {
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (method && method->isTrivial()) return;
    if (callee) callee = program_.linkage.definitionOf(callee);
    if (!callee || (method && method->isVirtual()) || (!isSystem(callee) && !callee->hasBody()))
      return refuse(call, Reason::StepUnseen);
    if (isSystem(callee)) {
      const auto *plain = dyn_cast<CallExpr>(call);
      if (plain ? !isRepeatable(*plain, *callee) : !call->getType().isTriviallyCopyableType(program_.context))
        refuse(call, Reason::StepUnrepeatable);
      return;
    }
    const FunctionDecl *definition = callee->getDefinition();
    if (definition == scope_.function) return refuse(call, Reason::StepRecursive);
    if (!surveyed_.insert(definition).second) return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *initializer : constructor->inits()) survey(initializer->getInit());
    survey(definition->getBody());
  }

  void surveyVariable(const VarDecl &variable) {
    if (variable.needsDestruction(variable.getASTContext()) ||
        (!variable.getType().isConstant(program_.context) &&
         (variable.getType()->isArrayType() || !variable.hasLocalStorage())))
      refuse({Reason::StepVariable, variable.getName()});
  }

  /// Looks for what the interpreter lets pass, since it is harmless unless it is done twice.
  void survey(const Stmt *code) {
    if (!code || (hasDirectives_ && why_)) return;
    if (const Directive *directive = program_.linkage.directiveAt(code)) return surveyDirective(*directive);
    if (isa<LabelStmt>(code)) refuse(Reason::StepLabel);
    if (isa<CXXNewExpr, CXXDeleteExpr, CXXBindTemporaryExpr, AtomicExpr, VAArgExpr>(code))
      refuse(code, Reason::StepUnrepeatable);
    if (const auto *value = dyn_cast<Expr>(code);
        value && (value->getType().isVolatileQualified() || value->getType()->isAtomicType()))
      refuse(code, Reason::StepVolatile);
    if (const auto *declarations = dyn_cast<DeclStmt>(code))
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) surveyVariable(*variable);
    if (const auto *call = dyn_cast<CallExpr>(code)) surveyCall(call, call->getDirectCallee());
    if (const auto *made = dyn_cast<CXXConstructExpr>(code)) surveyCall(made, made->getConstructor());
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(code)) survey(argument->getExpr());
    if (const auto *member = dyn_cast<CXXDefaultInitExpr>(code)) survey(member->getExpr());
    for (const Stmt *child : code->children()) survey(child);
  }

  /// Runs the headers as plain code, and sets aside what the iterations do: the runtime checks that.
  void runShared(const Stmt *loop, unsigned depth) {
    for (const Stmt *part : headerOf(loop)) interpreter_.run(part);
    const auto *counted = dyn_cast<ForStmt>(loop);
    if (counted) {
      const VarDecl *index =
          std::get<CountedLoop>(countedLoop(*counted, program_.linkage.unitOf(counted).context)).variable;
      interpreter_.overwrite({interpreter_.addressOf(index), index->getType()}, counted->getInc());
      if (depth > 1) return runShared(firstLoopIn(counted->getBody()), depth - 1);
    }
    inLoop_ = true;
    const Effects iteration = interpreter_.aside([&] {
      if (!counted) interpreter_.run(cast<CXXForRangeStmt>(loop)->getLoopVarStmt());
      interpreter_.runIteration(counted ? counted->getBody() : cast<CXXForRangeStmt>(loop)->getBody());
    });
    inLoop_ = false;
    llvm::append_range(shared_, iteration.accesses);
  }

  void interpret(const Stmt *body, const Expr *increment, const Expr *condition) {
    interpreter_.interceptDirectives([&](const Directive &directive) {
      const DirectiveSite *site = sites_.lookup(&directive);
      if (inLoop_ || !site || site->depth == 0) return refuse(Reason::StepNestedDirective);
      runShared(firstLoopIn(directive.body), site->depth);
    });
    interpreter_.runIteration(body);
    interpreter_.run(increment);
    interpreter_.run(condition);
    const Effects &effects = interpreter_.effects();
    for (const Obstacle &obstacle : effects.obstacles) refuse(obstacle.cause);
    if (effects.readsAnything) refuse(effects.readsAnything, Reason::StepReadsAnything);
    if (effects.external() || effects.throws || !interpreter_.state().running()) refuse(Reason::StepActs);
  }

  const VarDecl *variableAt(Sym base) const { return interpreter_.names().variableAt(base); }
  bool isScalarVariable(Sym base) const {
    return variableAt(base) && variableAt(base)->getType()->isScalarType();
  }
  bool isOwnObject(Sym base) const {
    return variableAt(base) && !variableAt(base)->getType()->isReferenceType();
  }

  /// While a batch is recorded the shared loops do not run, so plain code must not see what they write.
  void checkOverlaps() {
    for (const Access &write : shared_) {
      // The scalars that are left are temporaries.
      if (write.kind == Access::Read || isScalarVariable(write.base)) continue;
      for (const Access &plain : interpreter_.effects().accesses) {
        const bool alike = plain.kind != Access::Write && !isOwnObject(plain.base) &&
                           plain.type == write.type && plain.field == write.field;
        if (plain.mayOverlap(write) || alike) return refuse(plain.source, Reason::StepOverlap);
      }
    }
  }

  SiteFootprint describeCells() {
    const std::vector<Access> &accesses = interpreter_.effects().accesses;
    std::set<const VarDecl *> changed;
    std::set<Sym> carried;
    for (const Access &access : accesses)
      if (access.kind != Access::Read && variableAt(access.base)) changed.insert(variableAt(access.base));
    for (const Access &access : llvm::concat<const Access>(accesses, std::as_const(shared_)))
      if (access.kind != Access::Write && access.written != Written::Yes) carried.insert(access.base);

    FootprintBuilder builder(interpreter_, accesses, scope_.pinned);
    for (Access cell : accesses) {
      const bool local = localScalar(interpreter_, cell.base);
      if (cell.kind == Access::Read || (local && !carried.contains(cell.base))) continue;
      bool fixed = cell.address().invariant();
      cell.address().forEachAtom([&](Sym atom) {
        fixed &= atom.kind() != Sym::Input || !changed.contains(interpreter_.names().rootOf(atom).variable);
      });
      if (!fixed) refuse(cell.source, Reason::StepMovingWrite);
      if (!builder.canName(cell.base)) refuse(cell.source, Reason::StepCannotName);
      if (why_) return {};
      if (local) builder.passByCopy(cell.base, false);
      cell.path.clear();
      cell.partial = true;
      builder.add(ir::Verb::Write, cell);
    }
    return scope_.finish(builder, interpreter_, false);
  }

  Scope &scope_;
  Program &program_;
  const SiteIndex &sites_;
  Interpreter interpreter_;
  llvm::DenseSet<const FunctionDecl *> surveyed_;
  /// The accesses of the shared loops' iterations.
  std::vector<Access> shared_;
  bool hasDirectives_ = false, inLoop_ = false;
  std::optional<Cause> why_;
};

void collect(const Stmt *code, Scope &scope, const SiteIndex &sites, std::vector<TimeLoop> &found) {
  if (!code || isa<LambdaExpr>(code) || scope.program.pragmas.directiveAt(code)) return;
  std::optional<TimeLoop> loop;
  if (const auto *counted = dyn_cast<ForStmt>(code); counted && !counted->getConditionVariable())
    loop = Step(scope, sites).analyse(code, counted->getBody(), counted->getInc(), counted->getCond());
  else if (const auto *headed = dyn_cast<WhileStmt>(code); headed && !headed->getConditionVariable())
    loop = Step(scope, sites).analyse(code, headed->getBody(), nullptr, headed->getCond());
  else if (const auto *footed = dyn_cast<DoStmt>(code);
           footed && !footed->getCond()->isIntegerConstantExpr(scope.program.context))
    loop = Step(scope, sites).analyse(code, footed->getBody(), nullptr, footed->getCond());
  if (loop) found.push_back(std::move(*loop));
  for (const Stmt *child : code->children()) collect(child, scope, sites, found);
}

} // namespace

std::vector<TimeLoop> findTimeLoops(Scope &scope, const SiteIndex &sites) {
  std::vector<TimeLoop> found;
  // The checker must see each loop whole, and once.
  if (!isChecked(scope.program.context)) collect(scope.function->getBody(), scope, sites, found);
  return found;
}

} // namespace hpdlc
