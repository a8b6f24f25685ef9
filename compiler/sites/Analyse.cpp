// Walks each function that has directives, and says what must happen before each piece of it.
#include "basic/Types.h"
#include "models/Registry.h"
#include "program/Linkage.h"
#include "program/Routes.h"
#include "sites/Couplings.h"
#include "sites/FarmedLoops.h"
#include "sites/Policies.h"
#include "sites/Relays.h"
#include "sites/RemoteFunctions.h"
#include "sites/TimeSteps.h"
#include "sites/Transforms.h"

using namespace clang;

namespace hpdlc {
namespace {

class FunctionWalk {
public:
  explicit FunctionWalk(Scope &scope) : scope_(scope), pragmas_(scope.program.pragmas) {}

  FunctionFacts run() {
    facts_.function = scope_.function;
    const Stmt *body = scope_.function->getBody();
    // Member destructors and handlers of a function-try-block run outside the frame that would close data.
    undeclared_ = !isa<CompoundStmt>(body);
    walk(body);
    facts_.stackArrays = scope_.stackArrays;
    return std::move(facts_);
  }

private:
  bool mayCallAware(const CallExpr &call) const {
    const auto targets = scope_.program.linkage.targetsOf(call);
    return targets && llvm::any_of(*targets, [&](const FunctionDecl *one) {
             return scope_.program.isAware(one) || isServedElsewhere(one, scope_.program.linkage);
           });
  }

  /// Whether it holds a directive, a call of a function with directives, or a label that control may jump to.
  bool mustEnter(const Stmt *code) {
    if (!code || isa<LambdaExpr>(code)) return false;
    if (const auto known = entered_.find(code); known != entered_.end()) return known->second;
    const auto *call = dyn_cast<CallExpr>(code);
    const bool enter = pragmas_.directiveAt(code) || isa<LabelStmt>(code) || (call && mayCallAware(*call)) ||
                       llvm::any_of(code->children(), [&](const Stmt *child) { return mustEnter(child); });
    return entered_[code] = enter;
  }

  /// Directives here are not translated. Inside another construct that is what they mean.
  void dropDirectives(const Stmt *code, std::optional<Reason> reason) {
    if (!code || isa<LambdaExpr>(code)) return;
    if (const Directive *directive = pragmas_.directiveAt(code)) {
      facts_.directives.emplace_back().directive = directive;
      if (reason) scope_.refuse(*directive, {*reason});
    }
    for (const Stmt *child : code->children()) dropDirectives(child, reason);
  }

  void site(const Stmt *code, ArrayRef<const Stmt *> parts, bool inHeader = false) {
    if (!code) return;
    for (const Stmt *part : parts) dropDirectives(part, Reason::InsideExpression);
    place(code, prepare(scope_, parts), inHeader);
  }

  void place(const Stmt *code, Preparation preparation, bool inHeader) {
    if (undeclared_ && preparation.kind != Preparation::Nothing) preparation = {Preparation::Close, {}};
    if (preparation.kind != Preparation::Nothing)
      facts_.plain.push_back({code, inHeader, std::move(preparation)});
  }

  void walkPlain(const Stmt *code) {
    Preparation preparation = prepare(scope_, {code}, true);
    if (isa<ForStmt>(code) && preparation.kind == Preparation::Touch && !undeclared_ &&
        !scope_.function->isTemplateInstantiation()) {
      const auto implied = std::make_shared<Directive>(impliedBy(*code));
      DirectiveSite loop = analysePlainLoop(scope_, *implied);
      if (!loop.translated) loop = analyseRelay(scope_, *implied);
      if (loop.translated) {
        facts_.implied.push_back(implied);
        return facts_.directives.push_back(std::move(loop));
      }
    }
    place(code, std::move(preparation), false);
  }

  /// Whether destroying what the statement declares may look at data.
  bool destructorLooks(const Stmt *code) const {
    const auto *declarations = dyn_cast_or_null<DeclStmt>(code);
    return declarations && llvm::any_of(declarations->decls(), [&](const Decl *decl) {
             const auto *variable = dyn_cast<VarDecl>(decl);
             if (!variable || !variable->hasLocalStorage()) return false;
             if (variable->hasAttr<CleanupAttr>()) return true;
             QualType type = variable->getType();
             if (type->isReferenceType() && !isa_and_nonnull<ExprWithCleanups>(variable->getInit()))
               return false;
             Interpreter interpreter = scope_.interpreter(Options::replicated());
             interpreter.destroy(settled(), type.getNonReferenceType(), variable->getInit());
             const Effects &effects = interpreter.effects();
             return effects.readsAnything || !effects.accesses.empty() || effects.directiveCalls ||
                    effects.needsClosedData || effects.hasUnknownCode();
           });
  }

  /// Walks code in which nothing is declared, so that data is closed except inside directives.
  void walkUndeclared(const Stmt *whole, ArrayRef<const Stmt *> bodies) {
    place(whole, {Preparation::Close, {}}, false);
    const bool outer = std::exchange(undeclared_, true);
    for (const Stmt *body : bodies) walk(body);
    undeclared_ = outer;
  }

  DirectiveSite applyPolicy(const Directive &directive) {
    if (const auto refusal = refusalForServedCalls(directive, scope_.program.linkage))
      return scope_.refuse(directive, *refusal);
    switch (directive.kind) {
    case Directive::Decompose: return analyseDecompose(scope_, directive);
    case Directive::Independent: return analyseIndependent(scope_, directive);
    case Directive::Single: return analyseSingle(scope_, directive);
    case Directive::Tasks:
    case Directive::Task: return analyseTasks(scope_, directive);
    case Directive::Checkpoint: return analyseCheckpoint(scope_, directive);
    // The runtime prepares all data for it, so nothing in it is analysed.
    case Directive::Local: return {.directive = &directive, .translated = true};
    case Directive::Proxy: break;
    }
    return {&directive};
  }

  void walkDirective(const Directive &directive) {

    DirectiveSite found = applyPolicy(directive);
    found.closeAfter = undeclared_;
    const bool translated = found.translated;
    if (translated) scope_.accept(directive);
    facts_.directives.push_back(std::move(found));
    if (translated)
      dropDirectives(directive.body, std::nullopt);
    else
      walk(directive.body);
  }

  void walkBlock(const CompoundStmt &block) {
    const std::size_t reachable = scope_.reachable.size();
    const bool outer = undeclared_;
    const bool opens = mustEnter(&block);
    for (const Stmt *statement : block.body()) {
      walk(statement);
      const auto *declarations = dyn_cast<DeclStmt>(statement->stripLabelLikeStatements());
      if (!declarations) continue;
      if (destructorLooks(declarations)) {
        if (scope_.program.context.getLangOpts().CPlusPlus && declarations == statement)
          facts_.closeBeforeDestructor.push_back(declarations);
        else
          undeclared_ = true;
      }
      for (const Decl *decl : declarations->decls())
        if (const auto *array = dyn_cast<VarDecl>(decl);
            opens && array && scope_.program.canStaySpread(array) && scope_.program.escapes(array))
          scope_.reachable.push_back(array);
    }
    undeclared_ = outer;
    scope_.reachable.resize(reachable);
  }

  void walkRange(const CXXForRangeStmt &loop) {
    // Each round reads an element where no call can be put, so that is safe only if no loop can write it.
    const auto *name = dyn_cast<DeclRefExpr>(loop.getRangeInit()->IgnoreUnlessSpelledInSource());
    const auto *range = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const bool unchanging =
        range ? !range->getType()->isReferenceType() && !range->isExternallyVisible() &&
                    (range->getType().isConstant(scope_.program.context) || scope_.program.isNamedOnce(range))
              : standardName(loop.getRangeInit()->getType()) == "initializer_list";
    const std::vector<const Stmt *> header{loop.getInit(),    loop.getRangeStmt(), loop.getBeginStmt(),
                                           loop.getEndStmt(), loop.getCond(),      loop.getLoopVarStmt(),
                                           loop.getInc()};
    const bool simple =
        pointerLike(cast<VarDecl>(loop.getBeginStmt()->getSingleDecl())->getType(), scope_.program.context)
            .has_value();
    const QualType element = loop.getLoopVariable()->getType();
    const bool reads =
        !element->isReferenceType() || !loop.getLoopVariable()->getInit()->IgnoreImpCasts()->isGLValue();
    if (!simple || (reads && !(unchanging && isPlain(element))) || destructorLooks(loop.getInit()) ||
        destructorLooks(loop.getRangeStmt()))
      return walkUndeclared(&loop, {loop.getBody()});
    site(&loop, ArrayRef(header).take_front(4));
    walk(loop.getBody());
  }

  void walk(const Stmt *code) {
    if (!code) return;
    if (const Directive *directive = pragmas_.directiveAt(code)) return walkDirective(*directive);
    if (pragmas_.isThreaded(code) || scope_.program.linkage.blockAt(code) == OpenMpBlock::Kept) {
      if (!mustEnter(code)) return site(code, {code});
      dropDirectives(code, Reason::InsideOpenMP);
      return place(code, {Preparation::Close, {}}, false);
    }
    if (const auto *block = dyn_cast<CompoundStmt>(code)) return walkBlock(*block);
    if (const auto *label = dyn_cast<LabelStmt>(code)) return walk(label->getSubStmt());
    if (const auto *label = dyn_cast<SwitchCase>(code)) return walk(label->getSubStmt());
    if (const auto *attributed = dyn_cast<AttributedStmt>(code); attributed && mustEnter(code))
      return walk(attributed->getSubStmt());
    if (const auto *attempt = dyn_cast<CXXTryStmt>(code)) {
      walk(attempt->getTryBlock());
      for (unsigned k = 0; k < attempt->getNumHandlers(); k++)
        walk(attempt->getHandler(k)->getHandlerBlock());
      return;
    }
    // A branch is entered even without directives, so that what it rarely does is rarely paid for.
    if (const auto *branch = dyn_cast<IfStmt>(code))
      return walkHeaded(code,
                        {branch->getInit(), branch->getConditionVariableDeclStmt(),
                         branch->isConstexpr() ? nullptr : branch->getCond()},
                        {}, {branch->getThen(), branch->getElse()});
    if (const auto *choice = dyn_cast<SwitchStmt>(code))
      return walkHeaded(code, {choice->getInit(), choice->getConditionVariableDeclStmt(), choice->getCond()},
                        {}, {choice->getBody()});
    // A loop without directives is declared as a whole, once.
    if (!mustEnter(code)) return walkPlain(code);
    if (const auto *loop = dyn_cast<ForStmt>(code)) {
      if (loop->getConditionVariable()) return walkUndeclared(code, {loop->getBody()});
      return walkHeaded(code, {loop->getInit()}, {loop->getCond(), loop->getInc()}, {loop->getBody()});
    }
    if (const auto *loop = dyn_cast<WhileStmt>(code)) {
      if (loop->getConditionVariable()) return walkUndeclared(code, {loop->getBody()});
      return walkHeaded(code, {}, {loop->getCond()}, {loop->getBody()});
    }
    if (const auto *loop = dyn_cast<DoStmt>(code))
      return walkHeaded(code, {}, {loop->getCond()}, {loop->getBody()});
    if (const auto *loop = dyn_cast<CXXForRangeStmt>(code)) return walkRange(*loop);
    site(code, {code});
  }

  /// `once` runs when control reaches the statement, and each of `repeated` whenever it comes round.
  void walkHeaded(const Stmt *code, ArrayRef<const Stmt *> once, ArrayRef<const Stmt *> repeated,
                  ArrayRef<const Stmt *> bodies) {
    if (llvm::any_of(once, [&](const Stmt *part) { return destructorLooks(part); }))
      return walkUndeclared(code, bodies);
    site(code, once);
    for (const Stmt *part : repeated) site(part, {part}, true);
    for (const Stmt *body : bodies) walk(body);
  }

  Scope &scope_;
  const Pragmas &pragmas_;
  FunctionFacts facts_;
  llvm::DenseMap<const Stmt *, bool> entered_;
  bool undeclared_ = false;
};

/// What one `single` keeps on rank 0 for another is of no use if every rank runs the other.
void findReplicatedSingles(Program &program, const Models &models) {
  const TranslateRequest quiet;
  Facts unused;
  Reporting unheard;
  for (bool grew = program.singles().size() > 1; std::exchange(grew, false);)
    for (const auto &[single, function] : program.singles()) {
      Scope scope(program, models, function, quiet, unused, unheard);
      if (!program.replicatedSingles.contains(single) && isReplicated(scope, *single))
        grew = program.replicatedSingles.insert(single).second;
    }
}

} // namespace

std::vector<Facts> analyse(ArrayRef<UnitToAnalyse> units, const ProgramRequest &request) {
  const Models &models = libraryModels();
  std::vector<Linkage::Unit> parsed;
  for (const UnitToAnalyse &unit : units) parsed.push_back({unit.context, unit.pragmas});
  Linkage linkage(parsed, models, request.closed && units.size() == request.units.size(), request.wrapped);
  enterFunctionsWithRelays(linkage, models);
  std::vector<Facts> all(units.size());
  Reporting reporting{request.awaitsLink};
  SiteIndex sites;
  findCouplings(linkage, models, request);
  checkRemoteFunctions(linkage, units, models, request.awaitsLink);
  const bool transposes = llvm::any_of(linkage.units, mayTranspose);
  for (const auto &[unit, program, facts] : llvm::zip(units, linkage.units, all)) {
    findReplicatedSingles(program, models);
    for (const FunctionDecl *function : program.functions()) {
      Scope scope(program, models, function, unit.request, facts, reporting);
      scope.meetsColumns = transposes;
      if (!isSystem(function)) explainTransforms(scope, function->getBody());
      if (program.isAware(function)) facts.functions.push_back(FunctionWalk(scope).run());
    }
    for (const FunctionFacts &function : facts.functions)
      for (const DirectiveSite &site : function.directives)
        sites[site.directive->marker ? site.directive->marker : site.directive->body] = &site;
  }
  for (const auto &[unit, program, facts] : llvm::zip(units, linkage.units, all)) {
    for (FunctionFacts &function : facts.functions) {
      Scope scope(program, models, function.function, unit.request, facts, reporting);
      scope.stackArrays = function.stackArrays;
      function.timeLoops = findTimeLoops(scope, sites);
      function.stackArrays = scope.stackArrays;
    }
    for (const FunctionDecl *function : program.functions()) {
      Scope scope(program, models, function, unit.request, facts, reporting);
      reviewRemoteCaller(scope);
    }
    facts.proxies = program.proxies;
  }
  return all;
}

} // namespace hpdlc
