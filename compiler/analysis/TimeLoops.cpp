#include "analysis/TimeLoops.h"

#include "analysis/Types.h"
#include "directives/LoopForm.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <llvm/Support/Regex.h>

using namespace clang;

namespace hpdl {
namespace {

/// Footprint lines that rule a shared loop out.
constexpr std::pair<StringRef, StringRef> unfitLines[] = {
    {"^reduce ", "has a reduction"},
    {"^scratch ", "leaves a temporary that is used later"},
    {"^private ", "has a temporary that is declared outside it"},
    {"^(write|update) [^,]*, [0-9]+ (#|when|must|amid_pointers|alters_loads)", "writes a single value"},
    {"^(string|vector) ", "resizes a container"},
    {"^anything", "may read anything"},
    {"^effects", "may print, use files, exit or throw"},
    {"^schedule (cyclic|dynamic)", "is not cut into blocks"}};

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
        interpreter_(scope.program, scope.function, Interpreter::TimeStep) {}

  /// Says why not, if the loop has directives and does not qualify.
  std::optional<TimeLoop> analyse(const Stmt *loop, const Stmt *body, const Expr *increment,
                                  const Expr *condition) {
    for (const Stmt *part : std::initializer_list<const Stmt *>{body, increment, condition}) survey(part);
    if (!hasDirectives_) return std::nullopt;
    if (!condition) refuse("it has no condition");
    if (why_.empty()) interpret(body, increment, condition);
    if (why_.empty()) checkOverlaps();
    Footprint cells = why_.empty() ? describeCells() : Footprint();
    scope_.remark(loop->getBeginLoc(),
                  why_.empty()
                      ? "this time loop runs several steps per exchange, if its arrays are split by rows, "
                        "are read only near each iteration's row, and do not fit in the cache"
                      : "this time loop runs one step per exchange: " + why_);
    return why_.empty() ? std::optional(TimeLoop{condition, std::move(cells)}) : std::nullopt;
  }

private:
  void refuse(const std::string &why) {
    if (why_.empty()) why_ = why;
  }
  void refuse(const Stmt *culprit, const std::string &why) { refuse(scope_.quote(culprit) + " " + why); }

  void surveyDirective(const Directive &directive) {
    hasDirectives_ = true;
    const std::string line =
        " at line " +
        std::to_string(program_.context.getSourceManager().getPresumedLineNumber(directive.location));
    const DirectiveSite *site = sites_.lookup(&directive);
    if (directive.kind != Directive::Independent)
      return refuse("the directive" + line + " is not 'independent'");
    if (!site || !site->translated) return refuse("the loop" + line + " runs serially");
    for (const auto &[pattern, why] : unfitLines) {
      const llvm::Regex unfit(pattern);
      if (llvm::any_of(site->footprint.lines, [&](StringRef text) { return unfit.match(text); }))
        return refuse("the loop" + line + " " + why.str());
    }
    const Stmt *loop = directive.body;
    for (unsigned level = 0; level < site->depth && (loop = firstLoopIn(loop)); level++) {
      for (const Stmt *part : headerOf(loop)) survey(part);
      loop = isa<ForStmt>(loop) ? cast<ForStmt>(loop)->getBody() : nullptr;
    }
  }

  void surveyCall(const Expr *call, const FunctionDecl *callee) {
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (method && method->isTrivial()) return;
    if (!callee || (method && method->isVirtual()) || (!isSystem(callee) && !callee->hasBody()))
      return refuse(call, "calls code that hpdlc does not see");
    if (isSystem(callee)) {
      const auto *plain = dyn_cast<CallExpr>(call);
      if (plain ? !isRepeatable(*plain, *callee) : !call->getType().isTriviallyCopyableType(program_.context))
        refuse(call, "cannot be repeated");
      return;
    }
    const FunctionDecl *definition = callee->getDefinition();
    if (definition == scope_.function) return refuse(call, "is recursive");
    if (!surveyed_.insert(definition).second) return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *initializer : constructor->inits()) survey(initializer->getInit());
    survey(definition->getBody());
  }

  void surveyVariable(const VarDecl &variable) {
    if (variable.needsDestruction(program_.context) ||
        (!variable.getType().isConstant(program_.context) &&
         (variable.getType()->isArrayType() || !variable.hasLocalStorage())))
      refuse("a step declares '" + variable.getName().str() + "', which is not a plain local value");
  }

  /// Looks for what the interpreter lets pass, since it is harmless unless it is done twice.
  void survey(const Stmt *code) {
    if (!code || (hasDirectives_ && !why_.empty())) return;
    if (const Directive *directive = program_.pragmas.directiveAt(code)) return surveyDirective(*directive);
    if (isa<LabelStmt>(code)) refuse("it has a label");
    if (isa<CXXNewExpr, CXXDeleteExpr, CXXBindTemporaryExpr, AtomicExpr, VAArgExpr>(code))
      refuse(code, "cannot be repeated");
    if (const auto *value = dyn_cast<Expr>(code);
        value && (value->getType().isVolatileQualified() || value->getType()->isAtomicType()))
      refuse(code, "may change at any time");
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
      const VarDecl *index = std::get<CountedLoop>(countedLoop(*counted, program_.context)).variable;
      interpreter_.touch(Access::Write, {interpreter_.addressOf(index, nullptr), index->getType()},
                         counted->getInc(), false);
      if (depth > 1) return runShared(firstLoopIn(counted->getBody()), depth - 1);
    }
    Effects plain = std::exchange(interpreter_.effects(), {});
    inLoop_ = true;
    if (!counted) interpreter_.run(cast<CXXForRangeStmt>(loop)->getLoopVarStmt());
    interpreter_.runIteration(counted ? counted->getBody() : cast<CXXForRangeStmt>(loop)->getBody());
    inLoop_ = false;
    llvm::append_range(shared_, std::exchange(interpreter_.effects(), std::move(plain)).accesses);
  }

  void interpret(const Stmt *body, const Expr *increment, const Expr *condition) {
    interpreter_.onDirective = [&](const Directive &directive) {
      const DirectiveSite *site = sites_.lookup(&directive);
      if (inLoop_ || !site || site->depth == 0) return refuse("a directive stands inside a shared loop");
      runShared(firstLoopIn(directive.body), site->depth);
    };
    interpreter_.runIteration(body);
    interpreter_.run(increment);
    interpreter_.run(condition);
    const Effects &effects = interpreter_.effects();
    for (const Obstacle &obstacle : effects.obstacles)
      refuse(obstacle.kind == Obstacle::Jump     ? "'" + obstacle.reason + "' leaves it"
             : obstacle.kind == Obstacle::Resize ? "'" + obstacle.reason + "' may reallocate a container"
                                                 : obstacle.reason);
    if (interpreter_.exhausted()) refuse("it is too large to analyse");
    if (effects.readsAnything) refuse(effects.readsAnything, "may read anything");
    if (effects.external || effects.throws || !interpreter_.state().running())
      refuse("it may print, use files, exit or throw");
  }

  const VarDecl *variableAt(Sym base) const {
    return base.kind() == Sym::Variable ? interpreter_.rootOf(base).variable : nullptr;
  }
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
        if (plain.mayOverlap(write) || alike)
          return refuse(plain.source, "may touch what a shared loop writes");
      }
    }
  }

  Footprint describeCells() {
    const std::vector<Access> &accesses = interpreter_.effects().accesses;
    std::set<const VarDecl *> changed;
    std::set<Sym> carried;
    for (const Access &access : accesses)
      if (access.kind != Access::Read && variableAt(access.base)) changed.insert(variableAt(access.base));
    for (const Access &access : llvm::concat<const Access>(accesses, std::as_const(shared_)))
      if (access.kind != Access::Write && access.written != Written::Yes) carried.insert(access.base);

    FootprintWriter writer(interpreter_, scope_.pinned);
    for (Access cell : accesses) {
      const bool local = localScalar(interpreter_, cell.base);
      if (cell.kind == Access::Read || (local && !carried.contains(cell.base))) continue;
      bool fixed = cell.address().invariant();
      cell.address().forEachAtom([&](Sym atom) {
        fixed &= atom.kind() != Sym::Input || !changed.contains(interpreter_.rootOf(atom).variable);
      });
      if (!fixed)
        refuse(cell.source, "is written outside the shared loops, and not always at the same place");
      if (!writer.canName(cell.base)) refuse(cell.source, "cannot be named at the time loop");
      if (!why_.empty()) return {};
      if (local) writer.passByCopy(cell.base, false);
      cell.path.clear();
      cell.partial = true;
      writer.add("write " + std::to_string(cell.width), cell);
    }
    return scope_.finish(writer, interpreter_, false);
  }

  Scope &scope_;
  Program &program_;
  const SiteIndex &sites_;
  Interpreter interpreter_;
  llvm::DenseSet<const FunctionDecl *> surveyed_;
  /// The accesses of the shared loops' iterations.
  std::vector<Access> shared_;
  bool hasDirectives_ = false, inLoop_ = false;
  std::string why_;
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

} // namespace hpdl
