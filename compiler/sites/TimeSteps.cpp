#include "sites/TimeSteps.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"
#include "directives/LoopForm.h"
#include "program/Linkage.h"
#include "sites/Clauses.h"
#include "sites/ErrnoReads.h"
#include "sites/StepDrift.h"
#include "sites/StepResults.h"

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

  case ir::Verb::Reduce:
    if (access.rule != ir::Rule::Product && access.rule != ir::Rule::LastIndex &&
        access.rule != ir::Rule::Running)
      return std::nullopt;
    [[fallthrough]];
  case ir::Verb::Place:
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
  if (footprint.anything || footprint.usesErrno) reasons.insert(Reason::StepLoopReadsAnything);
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

/// These stand around what was an OpenMP `parallel` region.
bool marksTeam(const Stmt *code) {
  const auto *call = dyn_cast<CallExpr>(code);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && (nameOf(callee) == "hpdl_begin_team" || nameOf(callee) == "hpdl_end_team");
}

/// Whether a library call does the same each time, and nothing that restoring cells would not undo.
bool isRepeatable(const CallExpr &call, const FunctionDecl &callee) {
  const ASTContext &context = callee.getASTContext();
  if (const unsigned id = callee.getBuiltinID();
      id && (context.BuiltinInfo.isConst(id) || context.BuiltinInfo.isConstWithoutErrnoAndExceptions(id) ||
             context.BuiltinInfo.isConstWithoutExceptions(id)))
    return true;
  if (nameOf(&callee).starts_with("hpdl_") && nameOf(&callee).ends_with("_team")) return true;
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

bool isNull(const Expr &value, ASTContext &context) {
  return value.getType()->isPointerType() &&
         value.IgnoreParenCasts()->isNullPointerConstant(context, Expr::NPC_ValueDependentIsNotNull);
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
  Step(Scope &scope, const SiteIndex &sites, std::vector<const Stmt *> cuts)
      : scope_(scope), program_(scope.program), sites_(sites), cuts_(std::move(cuts)), skipped_(cuts_),
        interpreter_(scope.interpreter({.followsMoves = true})) {}

  /// Whether it has directives, outside its cuts.
  bool hasDirectives() const { return hasDirectives_; }
  const std::optional<Cause> &why() const { return why_; }

  std::optional<TimeLoop> analyse(const Stmt *body, const Expr *increment, const Expr *condition) {
    const std::array<const Stmt *, 3> parts{body, increment, condition};
    // The runtime ends a batch before a step in which the loop's own checkpoint saves.
    for (const Stmt *statement : body->children())
      if (const Directive *directive =
              isa<CompoundStmt>(body) ? program_.pragmas.directiveAt(statement) : nullptr;
          directive && directive->kind == Directive::Checkpoint)
        skipped_.push_back(statement);
    for (const Stmt *part : parts) survey(part);
    if (!hasDirectives_) return std::nullopt;
    if (!condition) refuse(Reason::StepNoCondition);
    if (!why_) interpret(body, increment, condition);
    const bool steers = !why_ && reduces_ && checkGuesses(parts);
    if (!why_) checkOverlaps();
    SiteFootprint cells = !why_ ? describeCells() : SiteFootprint();
    if (!why_ && steers && !survivesAnotherStep(body, increment, condition))
      refuse({Reason::StepMayDerail, lineOf(condition, condition->getBeginLoc())});
    return !why_ ? std::optional(TimeLoop{condition, std::move(cells), cuts_}) : std::nullopt;
  }

  /// For a branch of a step, taken by itself: whether its plain code only changes variables.
  bool isRepeatable(const Stmt *branch) {
    survey(branch);
    if (!why_) interpret(branch, nullptr, nullptr);
    return !why_ && llvm::all_of(interpreter_.effects().accesses, [&](const Access &one) {
      return one.isCell() && (isOwnObject(one.base) || one.field);
    });
  }

private:
  void refuse(const Cause &why) {
    if (!why_) why_ = why;
  }
  void refuse(const Stmt *culprit, Reason why) { refuse({why, scope_.textOf(culprit)}); }

  std::string lineOf(const Stmt *code, SourceLocation location) const {
    return std::to_string(
        program_.linkage.unitOf(code).context.getSourceManager().getPresumedLineNumber(location));
  }

  /// Returns whether a guess may lead to steps that the program never reaches.
  bool checkGuesses(ArrayRef<const Stmt *> parts) {
    const auto [culprit, steers] = findNeedForResults(program_, sites_, reads_, parts, skipped_);
    if (culprit) refuse(culprit, Reason::StepNeedsResult);
    if (derailing_) refuse({Reason::StepMayDerail, *derailing_});
    return steers;
  }

  /// It spoils the interpreter's state, by running the step again with any values in the integers that
  /// change.
  bool survivesAnotherStep(const Stmt *body, const Expr *increment, const Expr *condition) {
    if (makesNull_ || trapsOverflow(program_.context) || reliesOnDrift(interpreter_, shared_, bounds_))
      return false;
    forgetChangedIntegers(interpreter_);
    interpret(body, increment, condition);
    return !interpreter_.effects().mayDerail && !iterationsMayDerail_;
  }

  void surveyDirective(const Directive &directive, const DirectiveSite *site) {
    hasDirectives_ |= directive.marker != nullptr;
    const std::string line = lineOf(directive.marker ? directive.marker : directive.body, directive.location);
    if (!directive.marker && site->footprint.body.ordered) return refuse({Reason::StepRelay, line});
    if (directive.kind != Directive::Independent || (site && site->footprint.body.ordered))
      return refuse({Reason::StepOtherDirective, line});
    if (!site || !site->translated || !site->switches.empty() || site->farmed)
      return refuse({Reason::StepSerialLoop, line});
    if (directive.openMp && !directive.openMp->condition.empty())
      return refuse({Reason::StepSerialLoop, line});
    if (const auto reason = obstacleToTiling(site->footprint.body)) return refuse({*reason, line});
    if (namesErrno(scope_.interpreter(Options::iteration()), directive.body))
      return refuse({Reason::StepLoopReadsAnything, line});
    if (!llvm::all_of(site->reduced,
                      [](const VarDecl *one) { return one && one->getType()->isArithmeticType(); }))
      return refuse({Reason::StepReduction, line});
    reduces_ |= !site->reduced.empty();
    if (site->mayDerail) derailing_ = line;
    const Stmt *loop = directive.body;
    for (unsigned level = 0; level < site->depth && (loop = firstLoopIn(loop)); level++) {
      for (const Stmt *part : headerOf(loop)) survey(part);
      loop = isa<ForStmt>(loop) ? cast<ForStmt>(loop)->getBody() : nullptr;
    }
  }

  void surveyCall(const Expr *call, const FunctionDecl *callee) {
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if ((method && method->isTrivial()) || marksTeam(call)) return;
    if (callee) callee = program_.linkage.definitionOf(callee);
    if (!callee || (method && method->isVirtual()) || (!isSystem(callee) && !callee->hasBody()))
      return refuse(call, Reason::StepUnseen);
    if (isSystem(callee)) {
      const auto *plain = dyn_cast<CallExpr>(call);
      if (plain ? !hpdlc::isRepeatable(*plain, *callee)
                : !call->getType().isTriviallyCopyableType(program_.context))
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
    // The first pass would give a static one its value for good.
    const Expr *init = variable.isStaticLocal() ? variable.getInit() : nullptr;
    if (variable.needsDestruction(variable.getASTContext()) ||
        (init &&
         !init->isConstantInitializer(variable.getASTContext(), variable.getType()->isReferenceType())) ||
        (!variable.getType().isConstant(program_.context) &&
         (variable.getType()->isArrayType() || !variable.hasLocalStorage())))
      refuse({Reason::StepVariable, variable.getName()});
  }

  /// Looks for what the interpreter lets pass, since it is harmless unless it is done twice.
  void survey(const Stmt *code) {
    if (!code || (hasDirectives_ && why_) || llvm::is_contained(skipped_, code)) return;
    const DirectiveSite *site = sites_.lookup(code);
    if (const Directive *directive = site ? site->directive : program_.linkage.directiveAt(code))
      return surveyDirective(*directive, site);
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
    const auto *test = dyn_cast<BinaryOperator>(code);
    for (const Stmt *child : code->children()) {
      const auto *value = dyn_cast_or_null<Expr>(child);
      if (!value || !isNull(*value, program_.linkage.unitOf(value).context))
        survey(child);
      else if (!test || !test->isComparisonOp())
        makesNull_ = true;
    }
  }

  /// Runs the headers as plain code, and sets aside what the iterations do: the runtime checks that.
  void runShared(const Stmt *loop, unsigned depth) {
    for (const Stmt *part : headerOf(loop)) interpreter_.run(part);
    const auto *counted = dyn_cast<ForStmt>(loop);
    if (counted) {
      const auto form =
          std::get<CountedLoop>(countedLoop(*counted, program_.linkage.unitOf(counted).context));
      const VarDecl *index = form.variable;
      bounds_.push_back(interpreter_.heldIn(index));
      interpreter_.aside([&] { bounds_.push_back(interpreter_.valueOf(form.bound).sym); });
      interpreter_.overwrite({interpreter_.addressOf(index), index->getType()}, counted->getInc());
      if (depth > 1) return runShared(firstLoopIn(counted->getBody()), depth - 1);
    }
    inLoop_ = true;
    const Effects iteration = interpreter_.aside([&] {
      if (!counted) interpreter_.run(cast<CXXForRangeStmt>(loop)->getLoopVarStmt());
      interpreter_.runIteration(counted ? counted->getBody() : cast<CXXForRangeStmt>(loop)->getBody());
      iterationsMayDerail_ |= interpreter_.effects().mayDerail;
    });
    inLoop_ = false;
    llvm::append_range(shared_, iteration.accesses);
  }

  void interpret(const Stmt *body, const Expr *increment, const Expr *condition) {
    interpreter_.intercept([&](const Stmt *code) {
      if (llvm::is_contained(skipped_, code)) return true;
      const DirectiveSite *site = sites_.lookup(code);
      const Directive *directive = site ? site->directive : program_.linkage.directiveAt(code);
      if (!directive || directive->kind == Directive::Proxy) return false;
      if (inLoop_ || !site || site->depth == 0) {
        refuse(Reason::StepNestedDirective);
        return true;
      }
      const std::size_t first = shared_.size();
      runShared(firstLoopIn(directive->body), site->depth);
      for (const Access &access : llvm::drop_begin(shared_, first))
        if (const VarDecl *variable = variableAt(access.base)) reads_.emplace(site, variable);
      for (const VarDecl *variable : site->reduced)
        interpreter_.overwrite({interpreter_.addressOf(variable), variable->getType()}, nullptr);
      return true;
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
      // A footprint leaves out the reads of such an array, which another loop may write through a pointer.
      if (const VarDecl *variable = variableAt(write.base);
          variable && variable->getTLSKind() != VarDecl::TLS_None && !isScalarVariable(write.base))
        return refuse(write.source, Reason::StepOverlap);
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
      // A step that is cut short, or undone, may not write what the others do.
      const bool isSetAgain = local && !carried.contains(cell.base) && cuts_.empty() && !reduces_;
      if (cell.kind == Access::Read || isSetAgain) continue;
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
  std::vector<const Stmt *> cuts_, skipped_;
  Interpreter interpreter_;
  llvm::DenseSet<const FunctionDecl *> surveyed_;
  /// The accesses of the shared loops' iterations.
  std::vector<Access> shared_;
  LoopReads reads_;
  /// The first and last values of their variables.
  std::vector<Sym> bounds_;
  bool hasDirectives_ = false, inLoop_ = false, reduces_ = false, iterationsMayDerail_ = false;
  /// The interpreter takes a pointer that is followed not to be that null.
  bool makesNull_ = false;
  /// The line of a loop that may not survive a step too many.
  std::optional<std::string> derailing_;
  std::optional<Cause> why_;
};

/// The branches that cannot be repeated, and from which `continue` leads to the next step.
void findCuts(const Stmt *code, Scope &scope, const SiteIndex &sites, std::vector<const Stmt *> &cuts) {
  if (!code || scope.program.pragmas.directiveAt(code)) return;
  if (const auto *block = dyn_cast<CompoundStmt>(code); block && llvm::none_of(block->body(), marksTeam))
    for (const Stmt *statement : block->body()) findCuts(statement, scope, sites, cuts);
  const auto *branch = dyn_cast<IfStmt>(code);
  if (!branch || branch->isConstexpr()) return;
  for (const Stmt *arm : {branch->getThen(), branch->getElse()}) {
    std::vector<const Stmt *> inner;
    findCuts(arm, scope, sites, inner);
    if (arm && !Step(scope, sites, inner).isRepeatable(arm)) inner = {arm};
    llvm::append_range(cuts, inner);
  }
}

/// Says why not, if the loop has directives and does not qualify.
std::optional<TimeLoop> analyse(const Stmt *loop, const Stmt *body, const Expr *increment,
                                const Expr *condition, Scope &scope, const SiteIndex &sites) {
  Step whole(scope, sites, {});
  std::optional<TimeLoop> found = whole.analyse(body, increment, condition);
  if (!whole.hasDirectives()) return std::nullopt;
  std::optional<Cause> why = whole.why();
  std::vector<const Stmt *> cuts;
  if (why) findCuts(body, scope, sites, cuts);
  if (!cuts.empty()) {
    Step part(scope, sites, std::move(cuts));
    found = part.analyse(body, increment, condition);
    if (part.hasDirectives()) why = part.why();
  }
  scope.remark(loop->getBeginLoc(),
               !why ? "this time loop runs several steps at a time, if its arrays are split by rows, "
                      "are read only near each iteration's row, and do not fit in the cache"
                    : "this time loop runs one step at a time: " + why->text());
  return found;
}

void collect(const Stmt *code, Scope &scope, const SiteIndex &sites, std::vector<TimeLoop> &found) {
  if (!code || isa<LambdaExpr>(code) || scope.program.pragmas.directiveAt(code)) return;
  // OpenMP needs the condition of its loop as it was written.
  if (scope.program.pragmas.isThreaded(code)) return;
  std::optional<TimeLoop> loop;
  if (const auto *counted = dyn_cast<ForStmt>(code); counted && !counted->getConditionVariable())
    loop = analyse(code, counted->getBody(), counted->getInc(), counted->getCond(), scope, sites);
  else if (const auto *headed = dyn_cast<WhileStmt>(code); headed && !headed->getConditionVariable())
    loop = analyse(code, headed->getBody(), nullptr, headed->getCond(), scope, sites);
  else if (const auto *footed = dyn_cast<DoStmt>(code);
           footed && !footed->getCond()->isIntegerConstantExpr(scope.program.context))
    loop = analyse(code, footed->getBody(), nullptr, footed->getCond(), scope, sites);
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
