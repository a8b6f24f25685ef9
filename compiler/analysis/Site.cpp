#include "analysis/Site.h"

#include "analysis/Types.h"
#include "frontend/Report.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdl {

static SourceLocation placeOf(const Stmt *code, const Directive &directive) {
  const auto *expression = dyn_cast_or_null<Expr>(code);
  return expression ? expression->getExprLoc() : code ? code->getBeginLoc() : directive.location;
}

void Scope::refuse(const Directive &directive, const Refusal &refusal) const {
  DiagnosticsEngine &engine = program.context.getDiagnostics();
  if (!said.emplace(directive.location, refusal.reason).second) return;
  const unsigned note = engine.getCustomDiagID(DiagnosticsEngine::Note, "%0");
  const SourceLocation place = placeOf(refusal.culprit, directive);
  if (refusal.error) {
    reportError(engine, place, refusal.reason)
        << (refusal.culprit ? refusal.culprit->getSourceRange() : SourceRange());
    if (!refusal.other) engine.Report(directive.location, note) << "the directive is here";
  } else {
    if (request.serialLoops == TranslateRequest::Severity::Ignore)
      return remark(directive.location, "runs serially: " + refusal.reason);
    const char *outcome = directive.kind == Directive::Independent ? "this loop runs serially: "
                          : directive.kind == Directive::Single    ? "every rank runs this 'single': "
                          : directive.kind == Directive::Tasks || directive.kind == Directive::Task
                              ? "these tasks run serially: "
                              : "this directive has no effect: ";
    reportSerial(engine, request.serialLoops, directive.location, outcome + refusal.reason);
    if (refusal.culprit) engine.Report(place, note) << "here" << refusal.culprit->getSourceRange();
  }
  if (refusal.other)
    engine.Report(placeOf(refusal.other, directive), note) << refusal.note << refusal.other->getSourceRange();
  if (!refusal.clause.empty())
    engine.Report(directive.end, note) << "add '" + refusal.clause + "' if that is true"
                                       << FixItHint::CreateInsertion(directive.end, " " + refusal.clause);
}

void Scope::remark(SourceLocation location, const std::string &message) const {
  DiagnosticsEngine &engine = program.context.getDiagnostics();
  if (request.explain && said.emplace(location, message).second)
    engine.Report(location, engine.getCustomDiagID(DiagnosticsEngine::Remark, "%0")) << message;
}

std::string Scope::quote(const Stmt *code) const { return "'" + excerpt(code, program.context) + "'"; }

Footprint Scope::finish(FootprintWriter &writer, Interpreter &interpreter, bool withReachable) {
  for (const VarDecl *array : withReachable ? reachable : std::vector<const VarDecl *>())
    if (const Sym address = interpreter.addressOf(array, nullptr).sym; writer.canName(address))
      writer.print(address);
  for (const VarDecl *array : writer.stackArrays())
    if (!llvm::is_contained(stackArrays, array)) stackArrays.push_back(array);
  return writer.finish();
}

Preparation prepare(Scope &scope, ArrayRef<const Stmt *> parts) {
  Interpreter interpreter(scope.program, scope.function, Interpreter::Replicated);
  for (const Stmt *part : parts) interpreter.run(part);
  const Effects &effects = interpreter.effects();
  // An exception may run any destructor or handler.
  if (effects.readsAnything || effects.throws || llvm::any_of(effects.obstacles, [](const Obstacle &one) {
        return one.kind == Obstacle::Unseen || one.kind == Obstacle::Opaque;
      }))
    return {Preparation::Close, {}};

  FootprintWriter writer(interpreter, scope.pinned);
  bool touches = false;
  // Swapping pointers needs nothing, unless the same code goes on to follow them.
  const bool onlyCells = llvm::all_of(
      effects.accesses, [](const Access &one) { return one.isCell() && one.base.kind() != Sym::Load; });
  for (const Access &access : effects.accesses) {
    const bool changesLoads =
        access.steers() && !localScalar(interpreter, access.base) && !effects.directiveCalls;
    const bool bookkeeping =
        access.type == "pointer" && (access.kind == Access::Read || effects.directiveCalls || onlyCells);
    if (writer.isAlwaysCurrent(access.base) || bookkeeping) continue;
    // A call that runs loops may leave out of date what was fetched before it.
    if (!writer.canName(access.base) || effects.directiveCalls > 1 ||
        (effects.directiveCalls && !access.beforeCall))
      return {Preparation::Close, {}};
    Access plain = access;
    plain.partial = true; // Even a write that is certain must fetch first: the statement may end the program.
    if (changesLoads)
      writer.add("write " + std::to_string(access.width), plain);
    else
      writer.addRead(access);
    touches = true;
  }
  if (!touches && !effects.directiveCalls) return {};
  Footprint footprint = scope.finish(writer, interpreter, effects.directiveCalls > 0);
  if (footprint.lines.empty()) return {Preparation::Open, {}};
  return {Preparation::Touch, std::move(footprint)};
}

void declareClauses(Interpreter &interpreter, const Directive &directive) {
  std::vector<Access> &accesses = interpreter.effects().accesses;
  for (const auto &[kind, sections] :
       {std::pair(Access::Read, &directive.reads), std::pair(Access::Write, &directive.writes)})
    for (const Section &section : sections->value_or(std::vector<Section>())) {
      if (kind == Access::Write && interpreter.declareResize(section, directive.kind == Directive::Task))
        continue;
      const Area area = interpreter.areaOf(section);
      const std::size_t first = accesses.size();
      interpreter.touch(kind, area, section.base,
                        !area.address.sym.offset().constant() || isAggregate(area.type));
      for (Access &access : llvm::drop_begin(accesses, first)) access.declared = access.partial = true;
    }
}

bool isChecked(const ASTContext &context) { return context.Idents.get("HPDL_CHECK").hasMacroDefinition(); }

/// The variables that the code does more with than read their values.
static void findExposed(const Stmt *code, std::vector<const VarDecl *> &found) {
  const auto *cast = dyn_cast_or_null<ImplicitCastExpr>(code);
  if (!code || (cast && cast->getCastKind() == CK_LValueToRValue && isa<DeclRefExpr>(cast->getSubExpr())))
    return;
  if (const auto *name = dyn_cast<DeclRefExpr>(code); name && isa<VarDecl>(name->getDecl()))
    found.push_back(llvm::cast<VarDecl>(name->getDecl()));
  for (const Stmt *child : code->children()) findExposed(child, found);
}

void offerClauses(Scope &scope, Interpreter &interpreter, const Directive &directive, FootprintWriter &writer,
                  ArrayRef<Sym> omitted) {
  const auto isLocal = [&](Sym base) {
    const VarDecl *variable = base.kind() == Sym::Variable ? interpreter.rootOf(base).variable : nullptr;
    return variable && variable->hasLocalStorage() && !variable->getType()->isArrayType();
  };
  if (!isChecked(scope.program.context) || !directive.writes || !llvm::all_of(omitted, isLocal)) return;
  writer.addLine("clauses");
  // The runtime takes what it does not know of the stack for the iteration's own.
  std::vector<const VarDecl *> exposed;
  findExposed(directive.body, exposed);
  const SourceManager &sources = scope.program.context.getSourceManager();
  for (const VarDecl *variable : exposed) {
    if (!variable->hasLocalStorage() || variable->getType().isConstQualified() ||
        !sources.isBeforeInTranslationUnit(variable->getLocation(), directive.body->getBeginLoc()))
      continue;
    const Sym address = interpreter.addressOf(variable, nullptr).sym;
    if (address.kind() == Sym::Variable && writer.canName(address) && !llvm::is_contained(omitted, address))
      writer.print(address);
  }
}

std::string suggestWrites(const Stmt *call, const ASTContext &context) {
  std::vector<std::string> sections;
  if (const auto *expression = dyn_cast_or_null<CallExpr>(call))
    for (const Expr *argument : expression->arguments()) {
      const QualType type = argument->getType();
      const Expr *written = argument->IgnoreParenImpCasts();
      const auto *address = dyn_cast<UnaryOperator>(written);
      if (type->isPointerType()
              ? type->getPointeeType().isConstQualified() || type->isFunctionPointerType() ||
                    isa<StringLiteral>(written)
              : !argument->isLValue() || type.isConstQualified() || isa<CXXOperatorCallExpr>(call))
        continue;
      if (address && address->getOpcode() == UO_AddrOf)
        sections.push_back(spell(address->getSubExpr(), context));
      else if (isa<BinaryOperator>(written))
        sections.push_back("(" + spell(written, context) + ")[0:LENGTH]");
      else if (written->getType()->isPointerType())
        sections.push_back(spell(written, context) + "[0:LENGTH]");
      else
        sections.push_back(spell(written, context) + (written->getType()->isArrayType() ? "[:]" : ""));
    }
  return "writes(" + llvm::join(sections, ", ") + ")";
}

const VarDecl *localScalar(const Interpreter &interpreter, Sym base) {
  const VarDecl *variable = base.kind() == Sym::Variable ? interpreter.rootOf(base).variable : nullptr;
  const bool scalar = variable && variable->hasLocalStorage() && !isAggregate(variable->getType()) &&
                      !variable->getType()->isReferenceType() && !interpreter.program().escapes(variable);
  return scalar ? variable : nullptr;
}

/// Whether each iteration of another loop sets this memory before it reads it, too.
static bool isTemporaryOf(Program &program, const Directive &loop, const FunctionDecl *function, Sym base) {
  if (loop.kind != Directive::Independent) return false;
  Interpreter interpreter(program, function, Interpreter::Iteration);
  interpreter.run(loop.body);
  const Effects &effects = interpreter.effects();
  const auto first = llvm::find_if(effects.accesses, [&](const Access &one) { return one.base == base; });
  if (!effects.obstacles.empty() || effects.readsAnything || first == effects.accesses.end() ||
      first->kind != Access::Write)
    return false;
  return llvm::all_of(effects.accesses, [&](const Access &access) {
    if (access.base != base) return true;
    bool byIteration = false;
    access.offset.forEachAtom([&](Sym atom) {
      byIteration |= atom.kind() == Sym::Range && atom.tag() == 1 && access.offset.coefficientOf(atom) != 0;
    });
    const bool follows = llvm::all_of(first->path, [&](Sym condition) {
      return condition.is("runs") || llvm::is_contained(access.path, condition);
    });
    return access.kind == Access::Write ? !byIteration : follows;
  });
}

bool isDeadAfter(Scope &scope, const Interpreter &interpreter, const Directive &directive,
                 const Access &write) {
  if (const VarDecl *scalar = localScalar(interpreter, write.base))
    return !scope.program.isLiveAfter(scalar, directive, scope.function);
  const bool pointee = write.base.kind() != Sym::Variable;
  const Sym holder = write.base.kind() == Sym::Load ? write.base.operands()[0] : write.base;
  if (holder.kind() != Sym::Variable && holder.kind() != Sym::Input) return false;
  const VarDecl *variable = interpreter.rootOf(holder).variable;
  if (!variable ||
      (pointee && !variable->getType()->isPointerType() && standardName(variable->getType()) != "vector"))
    return false;
  // The destructor of a local object is a use that no name shows.
  if (!pointee && variable->needsDestruction(scope.program.context)) return false;
  std::map<const Directive *, bool> known{{&directive, true}};
  return scope.program.isConfined(
      variable, pointee, interpreter.callees(), [&](const Directive &other, const FunctionDecl *function) {
        const auto [answer, added] = known.try_emplace(&other);
        if (added)
          answer->second = directive.kind == Directive::Independent &&
                           isTemporaryOf(scope.program, other, function, write.base);
        return answer->second;
      });
}

} // namespace hpdl
