#include "sites/OrderedLoop.h"

#include "basic/Types.h"
#include "dependence/Flow.h"
#include "dependence/NestDistances.h"
#include "dependence/OrderedRoles.h"
#include "dependence/Temporaries.h"
#include "program/Linkage.h"
#include "sites/ErrnoReads.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {
namespace {

/// The variable of a statement such as `t = s[i];`.
const VarDecl *assignedBy(const Stmt *statement) {
  const auto assignment = assignmentIn(statement);
  const auto *name =
      assignment && assignment->kind == BO_Assign ? dyn_cast<DeclRefExpr>(assignment->target) : nullptr;
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && variable->getType()->isScalarType() ? variable : nullptr;
}

/// The variables that the statement declares or assigns.
std::vector<const VarDecl *> variablesOf(const Stmt *statement) {
  std::vector<const VarDecl *> variables;
  if (const VarDecl *variable = assignedBy(statement)) variables.push_back(variable);
  if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    for (const Decl *decl : declarations->decls()) variables.push_back(cast<VarDecl>(decl));
  return variables;
}

/// Whether it leads to memory or a handle that the analysed code has made. What happens there leaves no
/// effect.
bool leadsToOwnMemory(Interpreter &interpreter, const VarDecl *variable) {
  const QualType type = variable->getType();
  if (!type->isReferenceType() && !type->isPointerType() && !type->isIntegerType()) return false;
  bool found = false;
  (type->isReferenceType() ? interpreter.addressOf(variable).sym : interpreter.heldIn(variable))
      .forEachAtom([&](Sym atom) {
        found |= (atom.kind() == Sym::Local && !atom.is(Sym::Constant)) || atom.is(Sym::Handle);
      });
  return found;
}

bool isVolatile(const Access &access) {
  return access.source && access.source->IgnoreParenImpCasts()->getType().isVolatileQualified();
}

std::string describeDistance(const std::vector<std::int64_t> &distance) {
  const std::int64_t sign = distance > std::vector<std::int64_t>(distance.size()) ? 1 : -1;
  std::vector<std::string> parts;
  parts.reserve(distance.size());
  for (const std::int64_t steps : distance) parts.push_back(std::to_string(sign * steps));
  return "(" + llvm::join(parts, ", ") + ") iterations " + (sign > 0 ? "earlier" : "later");
}

} // namespace

bool OrderedLoop::isRepeatable(const Stmt *statement) const {
  // What an assignment is may differ between instantiations, which share their text.
  return isa<DeclStmt, NullStmt>(statement) ||
         (assignedBy(statement) && !scope_.function->getTemplateInstantiationPattern());
}

std::optional<Refusal> OrderedLoop::enter(unsigned depth) {
  const auto *outer = dyn_cast<ForStmt>(directive_.body);
  const auto *block = outer && depth > 1 ? dyn_cast<CompoundStmt>(outer->getBody()) : nullptr;
  if (block && block->size() > 1 && llvm::count_if(block->body(), llvm::IsaPred<ForStmt>) == 1) {
    for (const Stmt *statement : block->body())
      if (isa<ForStmt>(statement))
        rows.innerLoop = statement;
      else
        (rows.innerLoop ? rows.after : before_).push_back(statement);
    llvm::copy_if(before_, std::back_inserter(rows.before),
                  [&](const Stmt *statement) { return !isRepeatable(statement); });
    if (auto refusal = checkRowVariables()) return refusal;
  }
  if (auto refusal = nest_.enter(depth, rows.innerLoop)) return refusal;
  if (nest_.hasOpaqueHeader) return Refusal{Reason::UnsteadyBound, directive_.body};
  return std::nullopt;
}

/// Each stage declares them afresh, so they must keep their values. The inner header is moved out of their
/// scope.
std::optional<Refusal> OrderedLoop::checkRowVariables() const {
  const Tree tree(directive_.body), inner(rows.innerLoop), body(cast<ForStmt>(rows.innerLoop)->getBody());
  for (const Stmt *statement : before_) {
    const auto *declarations = dyn_cast<DeclStmt>(statement);
    if (!declarations) continue;
    for (const Decl *decl : declarations->decls()) {
      const auto *variable = dyn_cast<VarDecl>(decl);
      if (!variable || isa<DecompositionDecl>(variable)) return Refusal{Reason::NotRectangular};
      const QualType type = variable->getType();
      const bool isAlias =
          type->isReferenceType() && !variable->getInit()->isXValue() && !isa<FullExpr>(variable->getInit());
      const bool isFixed = isAlias || (type.isConstQualified() && type->isScalarType());
      for (const Expr *mention : tree.mentionsOf(variable)) {
        if (inner.contains(mention) && !body.contains(mention)) return Refusal{Reason::NotRectangular};
        const auto *view = dyn_cast_or_null<ImplicitCastExpr>(tree.parentOf(mention));
        // As for std::min, which takes references.
        const bool isViewed = view && view->getCastKind() == CK_NoOp && view->getType().isConstQualified();
        if (!isFixed && !(type->isScalarType() && (tree.isOnlyRead(mention) || isViewed)))
          return Refusal{{Reason::RowVariable, variable->getName()}, mention};
      }
      if (variable->needsDestruction(variable->getASTContext()))
        return Refusal{{Reason::RowVariable, variable->getName()}, statement};
    }
  }
  return std::nullopt;
}

std::optional<Refusal> OrderedLoop::runIteration() {
  const auto blame = [&](const Stmt *maker) {
    makers_.resize(interpreter_.effects().accesses.size(), maker);
  };
  blame(nullptr);
  const auto inColumn = [&](Sym column) {
    const Iterations &loop = nest_.loops[1];
    return Sym::apply(Fn::Eq, {loop.index, nest_.starts[1] + column * loop.step});
  };
  for (const Stmt *statement : before_) {
    if (isRepeatable(statement))
      interpreter_.run(statement);
    else
      interpreter_.runIf(inColumn(0), statement);
    blame(statement);
    // Each stage would make it anew.
    for (const VarDecl *variable :
         isRepeatable(statement) ? variablesOf(statement) : std::vector<const VarDecl *>())
      if (leadsToOwnMemory(interpreter_, variable))
        return Refusal{{Reason::RowVariable, variable->getName()}, statement};
  }
  nest_.runIteration();
  blame(nullptr);
  if (rows.after.empty()) return std::nullopt;
  const Sym count = interpreter_.loopValue(FootprintArgument::Count, 1, scope_.program.context.LongTy);
  interpreter_.runIf(inColumn(count - 1), rows.after);
  blame(rows.after[0]);
  return std::nullopt;
}

std::optional<Refusal> OrderedLoop::checkRowAccesses(const std::vector<Access> &accesses) const {
  for (const auto &[access, maker] : llvm::zip(accesses, makers_)) {
    if (!maker) continue;
    // There the inner loop's variable has another value than in the column that the statement goes with.
    if (access.base == nest_.variables[1])
      return Refusal{{Reason::RowVariable, nest_.loops[1].index.name()}, access.source};
    if (access.kind == Access::Read || !llvm::is_contained(before_, maker) || !isRepeatable(maker)) continue;
    const VarDecl *variable = localScalar(interpreter_, access.base);
    if (access.kind != Access::Write || !variable || variable != assignedBy(maker))
      return Refusal{{Reason::RowVariable, scope_.textOf(access.source)}, access.source};
    for (const auto &[other, otherMaker] : llvm::zip(accesses, makers_))
      if (other.base == access.base && other.kind != Access::Read && otherMaker != maker)
        return Refusal{{Reason::RowVariable, variable->getName()}, other.source};
  }
  return std::nullopt;
}

/// Generated code evaluates the bounds once, even where the loop then runs serially.
std::optional<Refusal> OrderedLoop::checkBounds(const std::vector<Access> &accesses) const {
  const auto isOutOfReach = [&](const VarDecl *variable) {
    return variable && !scope_.program.escapes(variable);
  };
  const auto mayChange = [&](const Access &write, const Access &read, const VarDecl *holder) {
    if (write.base == read.base) return write.mayOverlap(read);
    const VarDecl *target = interpreter_.names().variableAt(write.base);
    if (!(write.altersLoads() || read.type.isFloating()) || read.type.isPointer() || (target && holder) ||
        isOutOfReach(target) || isOutOfReach(holder) ||
        (write.field && read.field && write.field != read.field))
      return false;
    // A scalar variable is no element and no member. Nor is a member an element of an array of numbers.
    const bool isElement = !write.address().invariant();
    if (holder && holder->getType()->isScalarType()
            ? isElement || write.field
            : isElement && read.field && !write.field && write.type.isNumber())
      return false;
    return write.type.isNone() || write.width == 1 || write.width == read.width;
  };
  for (const auto &[read, holder] : nest_.boundReads) {
    if (isVolatile(read)) return Refusal{Reason::UnsteadyBound, read.source};
    for (const Access &write : accesses)
      if (write.kind != Access::Read && mayChange(write, read, holder))
        return Refusal{Reason::UnsteadyBound, write.source};
  }
  return std::nullopt;
}

std::optional<Refusal> OrderedLoop::admit(Effects &effects, Clauses &clauses) const {
  std::erase_if(effects.obstacles,
                [](const Obstacle &obstacle) { return obstacle.cause.reason == Reason::ThreadsSignal; });
  if (directive_.openMp && !directive_.openMp->asserted) clauses.privates.clear();
  for (const Obstacle &obstacle : effects.obstacles)
    if (obstacle.kind == Obstacle::Resizes) return Refusal{Reason::OrderedResize, obstacle.source};
  // A loop that is divided by hand has no pragma, and may wait for a signal's handler.
  const bool isUnmarked = directive_.openMp && !directive_.openMp->asserted && !directive_.openMp->ordered;
  for (const Access &access : effects.accesses) {
    if (access.resize) return Refusal{Reason::OrderedResize, access.source};
    if (isUnmarked && access.isCell() && isVolatile(access))
      return Refusal{{Reason::CarriedValue, scope_.textOf(access.source)}, access.source};
  }
  if (!effects.searches.empty())
    return Refusal{{Reason::OrderedResult, effects.searches[0].places[0]->getName()},
                   effects.searches[0].key};
  for (const auto &[access, maker] : llvm::zip(effects.accesses, makers_))
    access.perRow = maker && llvm::is_contained(before_, maker) && isRepeatable(maker);
  if (auto refusal = checkRowAccesses(interpreter_.effects().accesses)) return refusal;
  return checkBounds(effects.accesses);
}

std::variant<std::vector<Role>, Refusal> OrderedLoop::assignRoles(Effects &effects, const Clauses &clauses) {
  if (nest_.loops.size() == 1) {
    auto totals = takeTotals(scope_, interpreter_, directive_, nest_, effects.accesses);
    if (const auto *refusal = std::get_if<Refusal>(&totals)) return *refusal;
    totals_ = std::move(std::get<std::vector<Total>>(totals));
  }
  if ((nest_.loops.size() > 1 || !totals_.empty()) && (effects.external() || effects.proxied))
    return Refusal{Reason::OrderedEffects, effects.thrower()};
  return assignOrderedRoles(interpreter_, effects.accesses, directive_, clauses, nest_.loops);
}

std::optional<Refusal> OrderedLoop::describe(FootprintBuilder &builder, const Effects &effects) const {
  builder.footprint().ordered = true;
  builder.footprint().schedule = ir::Footprint::Clause::None;
  builder.footprint().chunk = ir::noExpr;
  std::vector<Access> changes;
  llvm::copy_if(effects.accesses, std::back_inserter(changes),
                [](const Access &access) { return access.kind != Access::Read; });
  const auto add = [&](ir::Verb verb, Access access, bool inPlace) -> std::optional<Refusal> {
    if (!builder.canName(access.base))
      return Refusal{{Reason::CannotName, scope_.textOf(access.source), "at the loop"}, access.source};
    access.kind = Access::Read;
    access.partial = true;
    access.path.clear();
    builder.add(verb, access, {.inPlace = inPlace});
    return std::nullopt;
  };
  for (Total total : totals_) {
    if (localScalar(interpreter_, total.access.base)) builder.passByCopy(total.access.base, false);
    total.access.total = true;
    if (auto refusal = add(ir::Verb::Read, changes.emplace_back(total.access), false)) return refusal;
    for (const auto &[slots, isRead] : total.slots)
      if (auto refusal = add(ir::Verb::Place, changes.emplace_back(slots), isRead)) return refusal;
  }

  // Variables that are never spread need not be fetched, but the loop may write them under any name.
  for (const Access &read : effects.accesses) {
    const VarDecl *variable = interpreter_.names().variableAt(read.base);
    if (read.kind != Access::Read || !builder.isAlwaysCurrent(read.base) || read.type.isPointer() ||
        !variable || variable->getType().isConstant(scope_.program.context) ||
        llvm::is_contained(nest_.variables, read.base))
      continue;
    const bool isScalar = !isAggregate(variable->getType());
    const auto mayChange = [&](const Access &write) {
      if (write.base.kind() == Sym::Variable) return write.base == read.base && !isScalar;
      return scope_.program.escapes(variable) && (!isScalar || write.address().invariant());
    };
    if (llvm::none_of(changes, mayChange)) continue;
    if (!builder.canName(read.base)) return add(ir::Verb::Read, read, false);
    builder.add(ir::Verb::Read, read);
  }
  return std::nullopt;
}

bool OrderedLoop::reordersErrno() const {
  return nest_.loops.size() > 1 && maySetErrno(interpreter_, directive_.body);
}

void OrderedLoop::explain(const Effects &effects, const std::vector<Role> &roles) const {
  if (!scope_.request.explain) return;
  const std::string blocks = "each rank takes a block of '" + nest_.loops[0].index.name() + "'";
  std::vector<std::string> lines{
      !totals_.empty() ? "this is a scan: " + blocks + ", and runs it twice, first to count"
      : nest_.loops.size() > 1
          ? "this is a pipeline: " + blocks + ", and passes on its edge after each strip of '" +
                nest_.loops[1].index.name() + "'"
          : blocks + ", and waits for the one before only if the addresses show a dependence"};
  const auto say = [&](const std::string &line) {
    if (!llvm::is_contained(lines, line)) lines.push_back(line);
  };
  for (const Total &total : totals_) {
    say(scope_.quote(total.access.source) + " is a running total");
    for (const auto &[slots, isRead] : total.slots)
      say(scope_.quote(slots.source) + " stays with the rank that places it");
  }
  for (const Role &role : roles) {
    const Access &write = role.access;
    const std::string name = write.field && write.source
                                 ? scope_.quote(write.source)
                                 : "'" + interpreter_.names().labelOf(write.base) + "'";
    if (role.kind == Role::Reduce || role.kind == Role::Update)
      say(name + " is a reduction (" + std::string(ir::nameOf(*write.rule)) + ")");
    else if (role.kind != Role::Write)
      say(name + (role.kind == Role::With ? " goes with the reduction" : " is a temporary"));
    for (const Access &other : effects.accesses) {
      if (role.kind != Role::Write || !mayShareElements(write, other)) continue;
      const auto distance = distanceBetween(write, other, nest_.loops);
      if (distance && llvm::any_of(*distance, [](std::int64_t steps) { return steps != 0; }))
        say(scope_.quote(other.source) + " is written as " + scope_.quote(write.source) + ", " +
            describeDistance(*distance));
    }
  }
  scope_.remark(directive_.location, llvm::join(lines, "\n  "));
}

Refusal moreTelling(const Refusal &asNest, const Refusal &asLoop) {
  const bool isNest =
      !llvm::is_contained({Reason::NotRectangular, Reason::NotCounted}, asNest.cause.reason) &&
      !llvm::is_contained({Reason::TotalUse, Reason::TotalSlots}, asLoop.cause.reason);
  Refusal refusal = isNest ? asNest : asLoop;
  const std::vector<std::string> words = refusal.cause.words;
  switch (refusal.cause.reason) {
  case Reason::NotCounted: refusal.cause = {Reason::Uncounted, words[0]}; break;
  case Reason::NoRandomAccess: refusal.cause = Reason::UnevenIterator; break;
  case Reason::LeavesLoop: refusal.cause = {Reason::Leaves, words[0]}; break;
  case Reason::Dependence: refusal.cause = {Reason::CarriedValue, words[2]}; break;
  case Reason::BoundChanges:
  case Reason::BodyChangesVariable:
  case Reason::BodyChangesBound: return {Reason::UnsteadyBound, refusal.culprit};
  default: break;
  }
  return refusal;
}

} // namespace hpdlc
