// The policy for an `independent` loop: from its effects to its footprint, or to the reason why it has none.
#include "basic/Types.h"
#include "dependence/Condense.h"
#include "dependence/Hints.h"
#include "dependence/Temporaries.h"
#include "sites/Clauses.h"
#include "sites/ErrnoCrossings.h"
#include "sites/ErrnoReads.h"
#include "sites/Explain.h"
#include "sites/FarmedLoops.h"
#include "sites/InnerLoop.h"
#include "sites/Lanes.h"
#include "sites/LoopContainers.h"
#include "sites/LoopNest.h"
#include "sites/LoopObstacles.h"
#include "sites/Nans.h"
#include "sites/OpenMpLoop.h"
#include "sites/OrderedLoop.h"
#include "sites/Policies.h"
#include "sites/ProxiedCalls.h"
#include "sites/Restored.h"
#include "sites/RunningIndices.h"
#include "sites/Scatters.h"
#include "sites/Searches.h"
#include "sites/Steering.h"
#include "sites/Switches.h"
#include "sites/Vectors.h"

#include <llvm/ADT/StringExtras.h>

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace hpdlc {
namespace {

Options optionsFor(const Directive &directive, const FunctionDecl *function) {
  Options options = Options::iteration();
  options.findsSearches = canRepeatKeys(directive, function);
  return options;
}

class SharedLoop {
public:
  SharedLoop(Scope &scope, const Directive &directive, unsigned depth, std::vector<RunningIndex> running = {})
      : scope_(scope), context_(scope.program.context), directive_(directive), depth_(depth),
        running_(std::move(running)), interpreter_(scope.interpreter(optionsFor(directive, scope.function))),
        nest_(scope, interpreter_, directive) {}

  /// With more than one loop, a refusal only means that they cannot be collapsed.
  std::variant<DirectiveSite, Refusal> analyse() {
    if (auto refusal = nest_.enter(depth_)) return *refusal;
    for (const VarDecl *variable : switches_) interpreter_.bind(variable, 0);
    for (const auto &[base, scalar] : restored_)
      if (scalar) interpreter_.bind(scalar, Sym::unknown());
    for (const RunningIndex &running : running_) bindRunningIndex(interpreter_, running, nest_);
    Clauses clauses;
    if (auto refusal = readClauses(scope_, interpreter_, directive_, clauses)) return *refusal;
    nest_.runIteration();
    if (std::vector<RunningIndex> running = runningIndices(clauses); !running.empty()) {
      if (depth_ > 1 || whole_ || !restored_.empty()) return Refusal{Reason::OrderMatters};
      return SharedLoop(scope_, directive_, 1, std::move(running)).analyse();
    }
    if (!whole_ && restored_.empty()) scope_.list(directive_, interpreter_.effects());
    effects_ = interpreter_.effects();
    effects_.usesErrno = needsOldErrno(interpreter_, nest_.body);
    // Each thread has its own. A loop that acts may report the failure of its own call.
    if (directive_.openMp && !directive_.openMp->asserted && !effects_.external() &&
        mayReadOldErrno(interpreter_, nest_.body))
      return Refusal{{Reason::PerThread, "errno"}, directive_.body};
    narrowLibraryCalls(interpreter_, directive_, effects_.obstacles, effects_.accesses);
    const bool mayLackTeam = directive_.openMp && !directive_.openMp->asserted &&
                             (!directive_.openMp->team || !directive_.openMp->condition.empty());
    provable_ = (!directive_.marker || (mayLackTeam && running_.empty() && !whole_)) && isProvable();
    if (!directive_.marker && !provable_) return Refusal{Reason::NotProved};
    if (!directive_.marker) splitUpdates();
    if (auto refusal = containers_.take(scope_, directive_, interpreter_, effects_, clauses, nest_.loops))
      return *refusal;

    std::optional<Refusal> worst = worstObstacle(clauses);
    if (worst && worst->isError()) return *worst;
    if (!worst && mayLoseErrno(interpreter_, nest_.body, scope_.function))
      worst = Refusal{{Reason::OrderedResult, "errno"}, directive_.body};
    if (auto refusal = checkSearches(effects_, nest_)) keepWorst(worst, *refusal);
    std::vector<Role> indices;
    indices.reserve(running_.size());
    for (const RunningIndex &running : running_)
      indices.push_back(takeRunningIndex(interpreter_, running, effects_.accesses));
    std::vector<Access> accesses = effects_.accesses;
    const std::vector<Role> restored = takeRestored(restored_, accesses);
    auto roles = assignRoles(interpreter_, std::move(accesses), directive_, clauses, nest_.loops);
    if (const auto *refusal = std::get_if<Refusal>(&roles)) keepWorst(worst, *refusal);
    if (worst) return *worst;
    auto &[all, limits] = std::get<Roles>(roles);
    if (directive_.openMp)
      if (auto refusal = openMp().review(all)) return *refusal;
    if (whole_ && !holdWhenSwitched(all, switches_, interpreter_, *whole_)) return Refusal{Reason::NotProved};
    if (depth_ > directive_.collapse && !proveInnerLoop(interpreter_, directive_, effects_, nest_, all))
      return Refusal{Reason::NotProved};
    if (findSteeredByAlias(interpreter_, effects_.accesses, all, restored)) return Refusal{Reason::NotProved};
    llvm::append_range(all, indices);
    llvm::append_range(all, restored);
    // In OpenMP, iterations that met would race.
    if (directive_.marker && (!directive_.openMp || directive_.openMp->asserted))
      scatters_ = findScatters(effects_.accesses, nest_, {interpreter_, effects_.accesses, scope_.pinned});
    dropRepetitions(effects_.accesses);
    rollUp(effects_.accesses, nest_.loops);
    return describe(all, limits, clauses);
  }

  /// The same with no assertion.
  std::variant<DirectiveSite, Refusal> analyseInOrder() {
    OrderedLoop &loop = ordered_.emplace(scope_, interpreter_, directive_, nest_);
    if (auto refusal = loop.enter(depth_)) return *refusal;
    Clauses clauses;
    if (auto refusal = readClauses(scope_, interpreter_, directive_, clauses)) return *refusal;
    if (auto refusal = loop.runIteration()) return *refusal;
    scope_.list(directive_, interpreter_.effects());
    effects_ = interpreter_.effects();
    if (effects_.usesErrno || mayReadOldErrno(interpreter_, directive_.body))
      return Refusal{{Reason::CarriedValue, "errno"}, directive_.body};
    effects_.usesErrno |= loop.reordersErrno();
    if (auto refusal = loop.admit(effects_, clauses)) return *refusal;
    narrowLibraryCalls(interpreter_, directive_, effects_.obstacles, effects_.accesses);
    if (auto refusal = worstObstacle(clauses)) return *refusal;
    const auto roles = loop.assignRoles(effects_, clauses);
    if (const auto *refusal = std::get_if<Refusal>(&roles)) return *refusal;
    const auto &all = std::get<std::vector<Role>>(roles);
    if (const Access *write = findSteeredByAlias(interpreter_, effects_.accesses, all, all))
      return Refusal{{Reason::OrderedResult, scope_.textOf(write->source)}, write->source};
    dropRepetitions(effects_.accesses);
    return describe(all, {}, clauses);
  }

  /// After a fallback: the site of a loop that is shared while some switches are off.
  std::optional<DirectiveSite> shareAtTimes(const Refusal &refusal) const {
    for (const Switches &switches : findSwitches(interpreter_, directive_)) {
      SharedLoop part(scope_, directive_, depth_);
      part.switches_ = switches;
      part.whole_ = &interpreter_;
      auto outcome = part.analyse();
      auto *site = std::get_if<DirectiveSite>(&outcome);
      if (!site) continue;
      std::vector<std::string> names;
      for (const VarDecl *variable : switches) {
        site->switches.push_back(*valueOfSwitch(interpreter_, variable));
        names.push_back("'" + variable->getNameAsString() + "'");
      }
      // Threads and vectors would run the other case too.
      site->threads = site->simd = "";
      site->fitsVectors = false;
      site->lanes.reset();
      scope_.refuseAtTimes(directive_, refusal,
                           "unless " + llvm::join(names, " and ") + (names.size() > 1 ? " are 0" : " is 0"));
      return std::move(*site);
    }
    return std::nullopt;
  }

  /// After a fallback: the site of a loop that is shared as long as its iterations restore what they change.
  std::optional<DirectiveSite> shareIfRestored(const Refusal &refusal) const {
    SharedLoop next(scope_, directive_, 1);
    next.restored_ = restored_;
    if (!addRestored(next.restored_, interpreter_, directive_, refusal)) return std::nullopt;
    auto outcome = next.analyse();
    if (auto *site = std::get_if<DirectiveSite>(&outcome)) return std::move(*site);
    return next.shareIfRestored(std::get<Refusal>(outcome));
  }

  OpenMpLoop openMp() const { return {scope_, interpreter_, directive_, effects_, nest_.loops}; }

private:
  /// Those that the iteration has shown, unless it was run with them already.
  std::vector<RunningIndex> runningIndices(const Clauses &clauses) {
    if (!directive_.marker || !running_.empty()) return {};
    std::vector<const VarDecl *> carried = carriedVariables(interpreter_);
    for (const Access &clause : llvm::concat<const Access>(clauses.privates, clauses.reductions))
      std::erase(carried, interpreter_.names().variableAt(clause.base));
    return carried.empty() ? std::vector<RunningIndex>() : findRunningIndices(scope_, directive_, carried);
  }

  /// Without an assertion, only certain writes to an iteration's own elements will do, and dead scalars that
  /// it sets first. The runtime checks that the elements do not meet.
  bool isProvable() {
    if (effects_.external() || effects_.readsAnything || !effects_.obstacles.empty()) return false;
    const FootprintBuilder builder(interpreter_, effects_.accesses, scope_.pinned);
    bool writes = false;
    for (const Access &access : effects_.accesses) {
      if (access.kind == Access::Read) continue;
      if (localScalar(interpreter_, access.base)) {
        if (!isSetBeforeRead(effects_.accesses, access.base) ||
            !isDeadAfter(interpreter_, directive_, access))
          return false;
        continue;
      }
      if (!access.address().has(Sym::Distinct) || builder.isAlwaysCurrent(access.base) ||
          !builder.isMust(access))
        return false;
      writes = true;
    }
    return writes;
  }

  /// An update of an iteration's own element is a read and a write.
  void splitUpdates() {
    std::vector<Access> reads;
    for (Access &access : effects_.accesses) {
      if (access.kind != Access::Update || localScalar(interpreter_, access.base)) continue;
      (reads.emplace_back(access)).kind = Access::Read;
      access.kind = Access::Write;
    }
    llvm::append_range(effects_.accesses, reads);
  }

  std::optional<Refusal> worstObstacle(const Clauses &clauses) {
    const LoopObstacles obstacles{interpreter_, directive_, effects_, clauses, nest_, containers_};
    readsAnything_ = obstacles.readsAnything();
    return obstacles.worst();
  }

  std::variant<DirectiveSite, Refusal> describe(const std::vector<Role> &roles,
                                                const std::map<int, std::int64_t> &limits,
                                                const Clauses &clauses) {
    const bool ordered =
        effects_.external() || llvm::any_of(roles, [](const Role &role) { return role.kind == Role::With; });
    if (depth_ > 1 && ordered && !ordered_) return Refusal{Reason::OrderMatters};
    // The last value of errno goes by where a chunk starts. The strips of time tiles look after it
    // themselves.
    if (depth_ > 1 && !ordered_ && (directive_.collapse > 1 || scope_.meetsColumns) &&
        isErrnoNamed(interpreter_) && maySetErrno(interpreter_, nest_.body))
      return Refusal{Reason::OrderMatters};
    provable_ &= llvm::all_of(
        roles, [](const Role &role) { return role.kind == Role::Write || role.kind == Role::Unneeded; });
    if (!directive_.marker && !provable_) return Refusal{Reason::NotProved};

    for (const Role &role : roles)
      if (mayHideNanFromClause(role.access, clauses, interpreter_, nest_.body))
        return Refusal{{Reason::OrderedResult, scope_.textOf(role.access.source)}, role.access.source};

    FootprintBuilder builder(interpreter_, effects_.accesses, scope_.pinned);
    for (const Role &role : roles)
      if (const VarDecl *scalar = localScalar(interpreter_, role.access.base);
          scalar && role.kind != Role::Unneeded)
        // The same code serves a serial run, in which the switches may be on.
        builder.passByCopy(role.access.base, role.always && !whole_ &&
                                                 isSetBeforeRead(effects_.accesses, role.access.base) &&
                                                 interpreter_.sizeOf(scalar->getType()) == role.access.width);
    for (const auto &[loop, start] : llvm::zip(nest_.loops, nest_.starts))
      builder.addIndex(loop.index, start, loop.step);
    builder.footprint().limits = limits;
    builder.footprint().light =
        !effects_.repeats && !effects_.external() && effects_.obstacles.empty() &&
        llvm::none_of(effects_.accesses, [](const Access &one) { return one.offset.has(Sym::Inner); });
    using Clause = ir::Footprint::Clause;
    static constexpr Clause schedules[] = {Clause::None, Clause::Static, Clause::Cyclic, Clause::Dynamic};
    builder.footprint().schedule = schedules[directive_.schedule];
    if (directive_.chunk) builder.footprint().chunk = builder.expression(chunkSize());
    for (const Sym variable : nest_.variables) watchIndex(builder, variable);
    std::set<Sym> unneeded;
    std::vector<Sym> omitted = nest_.variables;
    for (const Role &role : roles) {
      const Access &access = role.access;
      if (role.kind == Role::Unneeded || (role.kind == Role::Private && !builder.canName(access.base))) {
        if (access.base.kind() == Sym::Variable) unneeded.insert(access.base);
        const bool asserted =
            llvm::any_of(clauses.privates, [&](const Access &clause) { return clause.mayOverlap(access); });
        if (asserted && isChecked(context_) && builder.canName(access.base))
          builder.add(ir::Verb::Private, access);
        else
          omitted.push_back(access.base);
        continue;
      }
      if (!builder.canName(access.base))
        return Refusal{{Reason::CannotName, scope_.textOf(access.source), "at the loop"}, access.source};
      builder.add(role.verb(), access,
                  {.uniform = role.uniform,
                   .readModifyWrite = role.readModifyWrite,
                   .inPlace = role.inPlace,
                   .unvouched = role.unvouched,
                   .mayMeet = role.mayMeet,
                   .sameValue = directive_.openMp && role.kind == Role::Write &&
                                access.kind == Access::Write && access.rule == ir::Rule::Flag,
                   .times = role.kind == Role::Write && scatters_.contains(access.base)
                                ? std::optional(scatters_.at(access.base))
                                : std::nullopt});
    }
    if (directive_.openMp && !ordered_) openMp().describe(builder, roles);
    std::multimap<Sym, const Access *> reductions;
    for (const Role &role : roles)
      if (role.kind == Role::Reduce) reductions.emplace(role.access.base, &role.access);
    for (const Access &access : effects_.accesses) {
      const bool reduced = llvm::any_of(llvm::make_range(reductions.equal_range(access.base)),
                                        [&](const auto &one) { return one.second->mayOverlap(access); });
      if (access.kind != Access::Read || reduced ||
          (unneeded.contains(access.base) && !builder.canName(access.base)))
        continue;
      if (!builder.addRead(access) && !readsAnything_) readsAnything_ = access.source;
    }
    containers_.describe(scope_, builder);
    if (ordered_ && readsAnything_)
      return Refusal{{Reason::OrderedReadsAnything, scope_.textOf(readsAnything_)}, readsAnything_};
    if (auto refusal = ordered_ ? ordered_->describe(builder, effects_) : std::nullopt) return *refusal;
    if (readsAnything_) builder.footprint().anything = true;
    if (auto refusal = builder.addBehaviour(effects_)) return *refusal;
    offerClauses(scope_, interpreter_, directive_, builder, omitted);
    builder.footprint().proxy = planProxiedCalls(interpreter_, directive_);
    if (ordered_)
      ordered_->explain(effects_, roles);
    else if (directive_.marker)
      explain(scope_, interpreter_, effects_, directive_, roles, nest_.loops, limits, readsAnything_);
    else
      scope_.remark(directive_.location, "this plain loop runs on the owners of what it writes, where its "
                                         "data is spread and its iterations do not meet");

    DirectiveSite site;
    site.directive = &directive_;
    site.translated = true;
    site.depth = depth_;
    for (const Role &role : roles)
      if (role.kind == Role::Reduce)
        site.reduced.push_back(interpreter_.names().variableAt(role.access.base));
    site.mayDerail = effects_.mayDerail || llvm::any_of(effects_.accesses, [](const Access &one) {
                       return one.offset.has(Sym::Uncertain);
                     });
    site.isProvable = provable_ && !readsAnything_;
    for (const Search &search : effects_.searches)
      if (llvm::none_of(site.searches, [&](const Search &one) { return one.holder == search.holder; }))
        site.searches.push_back(search);
    site.footprint = scope_.finish(builder, interpreter_, false);
    site.header = prepare(scope_, nest_.header);
    if (ordered_) {
      site.rows = ordered_->rows;
      return site;
    }
    if (directive_.openMp) openMp().requireTeam(site, roles);
    if (!restored_.empty()) return site;
    if (directive_.openMp) openMp().planThreads(site, roles, clauses, nest_.variables);
    site.fitsVectors = fitsVectors(interpreter_, directive_, nest_, roles);
    if (depth_ == 1 && running_.empty()) site.lanes = planLanes(scope_, interpreter_, directive_, roles);
    if (directive_.openMp && isChecked(context_)) openMp().reportRaces(roles);
    planFarm(scope_, interpreter_, roles, site);
    return site;
  }

  /// One that was declared before the loop may have been captured, or pointed to.
  void watchIndex(FootprintBuilder &builder, Sym address) {
    const VarDecl *variable = interpreter_.names().variableAt(address);
    if (!variable ||
        !context_.getSourceManager().isBeforeInTranslationUnit(variable->getLocation(), directive_.location))
      return;
    Access write;
    write.kind = Access::Write;
    write.base = address;
    write.width = interpreter_.sizeOf(variable->getType().getNonReferenceType()).constant().value_or(1);
    builder.watch(write);
  }

  /// It only affects the speed, so what cannot be computed before the loop is 1.
  Sym chunkSize() {
    Sym chunk;
    interpreter_.aside([&] { chunk = interpreter_.valueOf(directive_.chunk).sym; });
    return chunk.invariant() ? chunk : Sym(1);
  }

  Scope &scope_;
  ASTContext &context_;
  const Directive &directive_;
  const unsigned depth_;
  const std::vector<RunningIndex> running_;
  /// Those that count as 0, and the run of the iteration that did not assume that.
  Switches switches_;
  const Interpreter *whole_ = nullptr;
  Restored restored_;
  Interpreter interpreter_;
  LoopContainers containers_;
  LoopNest nest_;
  /// The interpreter's effects, less the containers that travel.
  Effects effects_;
  std::map<Sym, Sym> scatters_;
  const Stmt *readsAnything_ = nullptr;
  bool provable_ = false;
  std::optional<OrderedLoop> ordered_;
};

/// As a pipeline if it is a nest, and otherwise as a scan or as a loop with no dependence.
std::variant<DirectiveSite, Refusal> shareInOrder(Scope &scope, const Directive &directive) {
  auto nest = SharedLoop(scope, directive, 2).analyseInOrder();
  if (std::holds_alternative<DirectiveSite>(nest)) return nest;
  auto loop = SharedLoop(scope, directive, 1).analyseInOrder();
  if (std::holds_alternative<DirectiveSite>(loop)) return loop;
  return moreTelling(std::get<Refusal>(nest), std::get<Refusal>(loop));
}

/// The footprint that an analysis gives, if any. It reports nothing.
std::optional<ir::Footprint>
tryOut(const Scope &scope, llvm::function_ref<std::variant<DirectiveSite, Refusal>(Scope &)> analysis) {
  const TranslateRequest request;
  Facts unused;
  Reporting unheard;
  Scope quiet(scope.program, scope.models, scope.function, request, unused, unheard);
  auto outcome = analysis(quiet);
  auto *site = std::get_if<DirectiveSite>(&outcome);
  return site ? std::optional(std::move(site->footprint.body)) : std::nullopt;
}

/// Only a collapsed loop can follow the columns that a transform has split, or be cut into strips.
bool collapsesUnasked(const Scope &scope, const Directive &directive) {
  if (!mayCollapse(scope, directive) || (!scope.meetsColumns && !sweepsPlanes(directive))) return false;
  const auto both = tryOut(scope, [&](Scope &quiet) { return SharedLoop(quiet, directive, 2).analyse(); });
  return both && (scope.meetsColumns || fitsStrips(*both));
}

/// Whether changing the name of a refused `independent` is all that it takes.
bool fitsOrdered(Scope &scope, const Directive &directive, const Refusal &refusal) {
  if (directive.openMp || directive.collapse > 1 || directive.schedule != Directive::Unspecified ||
      !llvm::is_contained({Reason::Dependence, Reason::DistantDependence, Reason::CarriedValue},
                          refusal.cause.reason))
    return false;
  return tryOut(scope, [&](Scope &quiet) { return shareInOrder(quiet, directive); }).has_value();
}

DirectiveSite analyseOrdered(Scope &scope, const Directive &directive) {
  auto outcome = shareInOrder(scope, directive);
  auto *site = std::get_if<DirectiveSite>(&outcome);
  return site ? std::move(*site) : scope.refuse(directive, std::get<Refusal>(outcome));
}

} // namespace

DirectiveSite analysePlainLoop(Scope &scope, const Directive &implied) {
  auto outcome = SharedLoop(scope, implied, 1).analyse();
  auto *site = std::get_if<DirectiveSite>(&outcome);
  return site ? std::move(*site) : DirectiveSite();
}

DirectiveSite analyseIndependent(Scope &scope, const Directive &directive) {
  constexpr unsigned deepest = 3;
  if (directive.ordered) return analyseOrdered(scope, directive);
  for (unsigned depth = collapsesUnasked(scope, directive) ? 2 : std::min(directive.collapse, deepest);;
       depth--) {
    SharedLoop loop(scope, directive, depth);
    auto outcome = loop.analyse();
    if (auto *site = std::get_if<DirectiveSite>(&outcome)) return std::move(*site);
    Refusal &refusal = std::get<Refusal>(outcome);
    if (directive.openMp && directive.openMp->ordered && (depth == 1 || refusal.other))
      return analyseOrdered(scope, directive);
    if (auto site = depth == 1 ? loop.shareIfRestored(refusal) : std::nullopt) return std::move(*site);
    refusal.fitsOrdered = fitsOrdered(scope, directive, refusal);
    if (depth == 1 && !refusal.isError() && refusal.cause.reason != Reason::TooLarge)
      if (auto site = loop.shareAtTimes(refusal)) return std::move(*site);
    if (depth == 1 || (refusal.isError() && refusal.other))
      return scope.refuse(directive, refusal,
                          directive.openMp && isChecked(scope.program.context) &&
                              loop.openMp().showsRace(refusal));
  }
}

} // namespace hpdlc
