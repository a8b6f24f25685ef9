// From an `independent` loop to its footprint, or to the reason why it has none.
#include "analysis/Containers.h"
#include "analysis/Types.h"
#include "directives/LoopForm.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdl {
namespace {

const Stmt *soleStatement(const Stmt *code) {
  for (;;) {
    if (const auto *attributed = dyn_cast<AttributedStmt>(code))
      code = attributed->getSubStmt();
    else if (const auto *block = dyn_cast<CompoundStmt>(code); block && block->size() == 1)
      code = block->body_front();
    else
      return code;
  }
}

bool canJump(QualType iterator) {
  const CXXRecordDecl *record = iterator->getAsCXXRecordDecl();
  return !record || llvm::any_of(record->methods(), [](const CXXMethodDecl *method) {
    return method->getOverloadedOperator() == OO_PlusEqual;
  });
}

class SharedLoop {
public:
  SharedLoop(Scope &scope, const Directive &directive, unsigned depth)
      : scope_(scope), context_(scope.program.context), directive_(directive), depth_(depth),
        interpreter_(scope.program, scope.function, Interpreter::Iteration) {}

  /// With more than one loop, a refusal only means that they cannot be collapsed.
  std::variant<DirectiveSite, Refusal> analyse() {
    const Stmt *body = directive_.body;
    for (unsigned level = 0; level < depth_; level++) {
      body = soleStatement(body);
      std::optional<Refusal> refusal = Refusal{};
      if (const auto *counted = dyn_cast<ForStmt>(body))
        refusal = enterCounted(*counted, level);
      else if (const auto *over = dyn_cast<CXXForRangeStmt>(body); over && depth_ == 1)
        refusal = enterRange(*over);
      if (refusal) return *refusal;
      body = isa<ForStmt>(body) ? cast<ForStmt>(body)->getBody() : cast<CXXForRangeStmt>(body)->getBody();
    }
    Clauses clauses;
    if (auto refusal = readClauses(clauses)) return *refusal;
    interpreter_.runIteration(body);
    if (!directive_.marker && !isProvable()) return Refusal{};
    if (auto refusal = containers_.take(scope_, interpreter_, clauses, loops_)) return *refusal;

    const std::optional<Refusal> obstacle = worstObstacle(clauses);
    if (obstacle && obstacle->error) return *obstacle;
    const auto roles = assignRoles(scope_, interpreter_, directive_, clauses, loops_);
    if (const auto *refusal = std::get_if<Refusal>(&roles); refusal && (refusal->error || !obstacle))
      return *refusal;
    if (obstacle) return *obstacle;
    return describe(std::get<std::vector<Role>>(roles), clauses);
  }

private:
  /// Without an assertion, only certain writes to an iteration's own elements will do, and dead scalars that
  /// it sets first. The runtime checks that the elements do not meet.
  bool isProvable() {
    Effects &effects = interpreter_.effects();
    if (effects.external || effects.readsAnything || !effects.obstacles.empty()) return false;
    const FootprintWriter writer(interpreter_, scope_.pinned);
    std::vector<Access> reads;
    bool writes = false;
    for (Access &access : effects.accesses) {
      if (access.kind == Access::Read) continue;
      if (localScalar(interpreter_, access.base)) {
        const bool setFirst = llvm::all_of(effects.accesses, [&](const Access &other) {
          return other.base != access.base || other.kind == Access::Write || other.written == Written::Yes;
        });
        if (!setFirst || !isDeadAfter(scope_, interpreter_, directive_, access)) return false;
        continue;
      }
      if (!access.address().has(Sym::Distinct) || writer.isAlwaysCurrent(access.base) ||
          !writer.isSure(access))
        return false;
      if (access.kind == Access::Update) (reads.emplace_back(access)).kind = Access::Read;
      access.kind = Access::Write;
      writes = true;
    }
    llvm::append_range(effects.accesses, reads);
    return writes;
  }

  std::optional<Refusal> enterCounted(const ForStmt &loop, unsigned level) {
    const auto form = countedLoop(loop, context_);
    if (const auto *uncounted = std::get_if<NotCounted>(&form))
      return Refusal{true, &loop, std::string("'independent' needs a counted loop: ") + uncounted->reason};
    const CountedLoop &counted = std::get<CountedLoop>(form);
    const QualType type = counted.variable->getType();
    llvm::append_range(header_,
                       std::initializer_list<const Stmt *>{loop.getInit(), counted.bound, counted.step});

    // The header runs once, as replicated code; here it only shows what the loop relies on.
    Interpreter header(scope_.program, scope_.function, Interpreter::Replicated);
    header.run(loop.getInit());
    const Value variable = header.addressOf(counted.variable, nullptr);
    const Sym start = isAggregate(type) ? Sym::unknown() : header.load(variable, type, counted.bound).sym;
    const std::size_t fromBound = header.effects().accesses.size();
    const Sym bound = header.valueOf(counted.bound).sym;
    const Sym stride =
        (counted.step ? header.valueOf(counted.step).sym : Sym(1)) * (counted.subtracts ? -1 : 1);
    for (const Access &access : llvm::drop_begin(header.effects().accesses, level ? 0 : fromBound)) {
      const bool own = access.base == variable.sym;
      if (level && own) continue;
      if (access.kind != Access::Read || own)
        return Refusal{true, counted.bound, "the bound and the step of an independent loop must not change"};
      if (llvm::is_contained(variables_, access.base)) return Refusal{};
      // Without an assertion, a bound that is an element of an array may change through an alias.
      const VarDecl *holder =
          access.base.kind() == Sym::Variable ? header.rootOf(access.base).variable : nullptr;
      const bool element =
          !access.field && access.type != "pointer" && !(holder && holder->getType()->isScalarType());
      if (!directive_.marker && (element || !access.isCell())) return Refusal{};
      if (access.isCell()) fixed_.push_back(access);
    }
    if ((level || !directive_.marker) && (!header.effects().obstacles.empty() || header.effects().external ||
                                          header.effects().directiveCalls || !type->isIntegerType()))
      return Refusal{};
    for (const Obstacle &obstacle : header.effects().obstacles)
      if (obstacle.kind == Obstacle::HiddenState && !loop.getInit())
        return Refusal{true, obstacle.source, obstacle.reason};

    const Sym step = stride.constant()
                         ? stride
                         : interpreter_.loopValue(Footprint::Argument::Step, level, context_.LongTy);
    const Sym index = Sym::atom(Sym::Index, counted.variable->getName().str(), nullptr, level, false);
    Sym count = Sym::unknown();
    if (type->isIntegerType()) {
      const std::int64_t by = stride.constant().value_or(0), size = std::abs(by);
      const bool inclusive = counted.comparison == BO_LE || counted.comparison == BO_GE;
      if (by) count = Sym::apply("div", {(bound - start) * (by > 0 ? 1 : -1) + size - !inclusive, size});
      starts_.push_back(start.constant() ? start
                                         : interpreter_.loopValue(Footprint::Argument::First, level, type));
      starts_.back() = starts_.back() - counted.stepsInTest;
      interpreter_.bind(counted.variable, index);
    } else {
      const auto element = elementAt(type, index);
      if (!element) return unfollowed(type, &loop);
      starts_.emplace_back(0);
      interpreter_.bind(counted.variable, *element);
    }
    variables_.push_back(interpreter_.addressOf(counted.variable, nullptr).sym);
    loops_.push_back({index, step, count});
    return std::nullopt;
  }

  std::optional<Refusal> enterRange(const CXXForRangeStmt &loop) {
    llvm::append_range(header_, std::initializer_list<const Stmt *>{loop.getInit(), loop.getRangeStmt(),
                                                                    loop.getBeginStmt(), loop.getEndStmt()});
    const QualType type = cast<VarDecl>(loop.getBeginStmt()->getSingleDecl())->getType();
    const Sym index = Sym::atom(Sym::Index, loop.getLoopVariable()->getName().str(), nullptr, 0, false);
    if (!canJump(type) ||
        !interpreter_.bindElement(loop, interpreter_.loopValue(Footprint::Argument::First, 0, type), index))
      return unfollowed(type, loop.getRangeInit());
    starts_.emplace_back(0);
    loops_.push_back({index, 1, Sym::unknown()});

    return std::nullopt;
  }

  /// Where a pointer or an iterator points when it has moved by `index` from the start.
  std::optional<Value> elementAt(QualType type, Sym index) {
    const auto like = pointerLike(type, context_);
    if (!like) return std::nullopt;
    const Sym first = interpreter_.loopValue(Footprint::Argument::First, 0, type);
    return (type->isPointerType() ? first : Sym::load(first, 0, "pointer")) +
           index * interpreter_.sizeOf(like->element) * (like->reversed ? -1 : 1);
  }

  static Refusal unfollowed(QualType iterator, const Stmt *source) {
    const RecordDecl *record = iterator->getAsRecordDecl();
    const StringRef name = record && record->getIdentifier() && isSystem(record) ? record->getName() : "";
    if (name.contains("ist_") || name.contains("tree") || name.contains("Node"))
      return {true, source, "'independent' needs a range with random access"};
    return {false, source, "its iterator does not move by even steps, or has no '+='"};
  }

  std::optional<Refusal> readClauses(Clauses &clauses) {
    const std::size_t accesses = interpreter_.effects().accesses.size();
    auto accessOf = [&](const Section &section, const Area &area) {
      Access access;
      access.kind = Access::Update;
      access.base = area.address.sym.base();
      access.offset = area.address.sym.offset();
      access.width = interpreter_.sizeOf(area.type).constant().value_or(1);
      access.type = scalarName(area.type, context_);
      access.field = access.type.empty() ? nullptr : area.address.field;
      access.holes = area.address.holes;
      access.source = section.base;
      access.partial = true;
      return access;
    };
    for (const Section &section : directive_.privates) {
      // For a pointer, both it and what it points to.
      clauses.privates.push_back(accessOf(section, interpreter_.areaOf(section)));
      if (section.ranges.empty())
        clauses.privates.push_back(accessOf(section, interpreter_.areaOf(section.base)));
    }
    static constexpr const char *rules[] = {"sum", "product", "less", "greater", "and",
                                            "or",  "xor",     "all",  "any"};
    for (const Reduction &reduction : directive_.reductions) {
      Access access = accessOf(reduction.target, interpreter_.areaOf(reduction.target));
      access.rule = rules[reduction.op];
      const bool bitwise = reduction.op >= Reduction::And && reduction.op <= Reduction::Xor;
      if (access.type.empty() || access.type == "pointer" || (bitwise && !isIntegerName(access.type)) ||
          (access.type[0] == 'c' && reduction.op > Reduction::Product))
        return Refusal{true, reduction.target.base,
                       "this reduction does not apply to the type of " + scope_.quote(reduction.target.base)};
      if (access.base.kind() == Sym::Local || access.base == 0)
        return Refusal{true, reduction.target.base, "a constant cannot be the target of a reduction"};
      clauses.reductions.push_back(access);
    }
    interpreter_.effects().accesses.resize(accesses); // Naming a variable in a clause is not a use of it.
    declareClauses(interpreter_, directive_);
    return std::nullopt;
  }

  std::optional<Refusal> refusalFor(const Obstacle &obstacle, const Clauses &clauses) {
    switch (obstacle.kind) {
    case Obstacle::Jump:
      return Refusal{true, obstacle.source,
                     "'" + obstacle.reason +
                         "' leaves the independent loop; set a flag, and test it after the loop"};
    case Obstacle::HiddenState:
      return Refusal{true, obstacle.source, "the iterations are not independent: " + obstacle.reason};
    case Obstacle::Resize: {
      const bool temporary =
          llvm::any_of(clauses.privates,
                       [&](const Access &one) { return one.address() == obstacle.address; }) ||
          llvm::any_of(interpreter_.effects().obstacles, [&](const Obstacle &one) {
            return one.kind == Obstacle::Resize && one.address == obstacle.address &&
                   llvm::is_contained({"clear", "assign", "operator=", "resize", "swap", "operator[]"},
                                      one.reason);
          });
      const bool grows = llvm::is_contained({"push_back", "emplace_back", "push_front", "pop_back", "insert",
                                             "emplace", "erase", "append", "push", "operator+="},
                                            obstacle.reason);
      if (grows && !temporary && obstacle.address.invariant())
        return Refusal{
            true, obstacle.source,
            "'" + obstacle.reason +
                "' resizes a container that iterations share; size it before the loop, and write by index"};
      return Refusal{false,
                     obstacle.source,
                     "'" + obstacle.reason + "' may reallocate a container that was made outside the loop",
                     nullptr,
                     "",
                     containers_.clauseFor(obstacle.address)};
    }
    case Obstacle::Unseen:
      if (!directive_.writes)
        return Refusal{false,
                       obstacle.source,
                       obstacle.reason + ", so it may write anything",
                       nullptr,
                       "",
                       suggestWrites(obstacle.source, context_)};
      if (!directive_.reads && !readsAnything_) readsAnything_ = obstacle.source;
      return std::nullopt;
    default: return Refusal{false, obstacle.source, obstacle.reason};
    }
  }

  std::optional<Refusal> worstObstacle(const Clauses &clauses) {
    const Effects &effects = interpreter_.effects();
    readsAnything_ = effects.readsAnything;
    for (const Access &write : effects.accesses) {
      if (write.kind == Access::Read) continue;
      if (llvm::is_contained(variables_, write.base))
        return Refusal{true, write.source, "the body of an independent loop must not change its variable"};
      for (const Access &read : fixed_)
        if (write.isCell() && write.mayOverlap(read))
          return Refusal{true, write.source,
                         "the body of an independent loop must not change its bound or step", read.source,
                         "it is used here"};
    }
    std::optional<Refusal> worst;
    for (const Obstacle &obstacle : effects.obstacles)
      if (auto refusal = refusalFor(obstacle, clauses);
          refusal && (!worst || (refusal->error && !worst->error)))
        worst = refusal;
    if (const Stmt *thrower = effects.throws ? effects.throws : effects.mayThrow;
        thrower && !worst && scope_.program.hasHandlers())
      return Refusal{false, thrower, "an exception may leave it towards a handler"};
    return worst;
  }

  std::variant<DirectiveSite, Refusal> describe(const std::vector<Role> &roles, const Clauses &clauses) {
    const Effects &effects = interpreter_.effects();
    const bool ordered =
        effects.external || llvm::any_of(roles, [](const Role &role) { return role.kind == Role::With; });
    if (depth_ > 1 && ordered) return Refusal{};
    if (!directive_.marker && llvm::any_of(roles, [](const Role &role) {
          return role.kind != Role::Write && role.kind != Role::Unneeded;
        }))
      return Refusal{};

    FootprintWriter writer(interpreter_, scope_.pinned);
    for (const Role &role : roles)
      if (const VarDecl *scalar = localScalar(interpreter_, role.access.base);
          scalar && role.kind != Role::Unneeded)
        writer.passByCopy(role.access.base,
                          role.always && interpreter_.sizeOf(scalar->getType()) == role.access.width);
    for (const auto &[loop, start] : llvm::zip(loops_, starts_)) {
      const std::string from = writer.print(start), step = writer.print(loop.step);
      writer.addLine(llvm::join_items(' ', "index", writer.print(loop.index), "from", from, "step", step));
    }
    if (directive_.schedule != Directive::Unspecified) {
      static constexpr const char *kinds[] = {"", "schedule static", "schedule cyclic", "schedule dynamic"};
      writer.addLine(kinds[directive_.schedule] + (directive_.chunk ? " " + writer.print(chunkSize()) : ""));
    }
    std::set<Sym> unneeded;
    std::vector<Sym> omitted = variables_;
    for (const Role &role : roles) {
      const Access &access = role.access;
      if (role.kind == Role::Unneeded || (role.kind == Role::Private && !writer.canName(access.base))) {
        if (access.base.kind() == Sym::Variable) unneeded.insert(access.base);
        const bool asserted =
            llvm::any_of(clauses.privates, [&](const Access &clause) { return clause.mayOverlap(access); });
        if (asserted && isChecked(context_) && writer.canName(access.base))
          writer.add("private " + std::to_string(access.width), access);
        else
          omitted.push_back(access.base);
        continue;
      }
      if (!writer.canName(access.base))
        return Refusal{false, access.source,
                       "the memory behind " + scope_.quote(access.source) + " cannot be named at the loop"};
      writer.add(role.verb(), access, role.alike ? " uniform" : role.revises ? " read_modify_write" : "");
    }
    for (const Access &access : effects.accesses) {
      const bool reduced = llvm::any_of(roles, [&](const Role &role) {
        return role.kind == Role::Reduce && role.access.mayOverlap(access);
      });
      if (access.kind != Access::Read || reduced ||
          (unneeded.contains(access.base) && !writer.canName(access.base)))
        continue;
      if (!writer.addRead(access) && !readsAnything_) readsAnything_ = access.source;
    }
    containers_.describe(scope_, writer);
    if (readsAnything_) writer.addLine("anything");
    if (effects.external) writer.addLine("effects");
    offerClauses(scope_, interpreter_, directive_, writer, omitted);
    if (const std::string line = planProxiedCalls(interpreter_, directive_); !line.empty())
      writer.addLine(line);
    if (directive_.marker)
      explain(scope_, interpreter_, directive_, roles, loops_, readsAnything_);
    else
      scope_.remark(directive_.location, "this plain loop runs on the owners of what it writes, where its "
                                         "data is spread and its iterations do not meet");

    DirectiveSite site;
    site.directive = &directive_;
    site.translated = true;
    site.depth = depth_;
    site.footprint = scope_.finish(writer, interpreter_, false);
    site.header = prepare(scope_, header_);
    return site;
  }

  /// It only steers the speed, so what cannot be computed before the loop is 1.
  Sym chunkSize() {
    const std::vector<Access> accesses = interpreter_.effects().accesses;
    const Sym chunk = interpreter_.valueOf(directive_.chunk).sym;
    interpreter_.effects().accesses = accesses;
    return chunk.invariant() ? chunk : Sym(1);
  }

  Scope &scope_;
  ASTContext &context_;
  const Directive &directive_;
  const unsigned depth_;
  Interpreter interpreter_;
  LoopContainers containers_;
  std::vector<Iterations> loops_;
  std::vector<Sym> starts_, variables_;
  std::vector<const Stmt *> header_;
  /// What the bounds and steps read.
  std::vector<Access> fixed_;
  const Stmt *readsAnything_ = nullptr;
};

} // namespace

DirectiveSite analysePlainLoop(Scope &scope, const Directive &implied) {
  auto outcome = SharedLoop(scope, implied, 1).analyse();
  auto *site = std::get_if<DirectiveSite>(&outcome);
  return site ? std::move(*site) : DirectiveSite();
}

DirectiveSite analyseIndependent(Scope &scope, const Directive &directive) {
  constexpr unsigned deepest = 3;
  for (unsigned depth = std::min(directive.collapse, deepest);; depth--) {
    auto outcome = SharedLoop(scope, directive, depth).analyse();
    if (auto *site = std::get_if<DirectiveSite>(&outcome)) return std::move(*site);
    const Refusal &refusal = std::get<Refusal>(outcome);
    if (depth > 1 && !(refusal.error && refusal.other)) continue;
    scope.refuse(directive, refusal);
    DirectiveSite dropped;
    dropped.directive = &directive;
    return dropped;
  }
}

} // namespace hpdl
