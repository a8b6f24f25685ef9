#include "effects/Updates.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Accumulations.h"
#include "effects/Expressions.h"
#include "effects/Folds.h"
#include "effects/Speculation.h"
#include "effects/Statements.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hpdlc {

using ir::Rule;

bool needsUpdate(Machine &m, const Value &target) {
  const auto offset = target.sym.offset().constant();
  return m.options.findsUpdates && !isOwn(target) &&
         !(offset && m.state.written({target.sym.base(), *offset}, 1) >= Written::Usually);
}

void update(Machine &m, const Area &target, std::optional<Rule> rule, bool inverted, const Expr *source) {
  const auto &[address, type] = target;
  Access access = accessTo(m, Access::Update, type);
  access.type = reducedTypeOf(type, rule, m.context);
  access.rule = rule;
  access.takesNan = inverted && access.type.isFloating();
  record(m, access, address, source);
  if (!isAggregate(type)) m.store.write(address, type, m.store.anyValue(type, peek(m, address, type).sym));
}

bool runFold(Machine &m, const Expr *statement) {
  const auto found = m.options.findsUpdates ? selfAssignmentIn(statement, m.context) : std::nullopt;
  if (!found) return false;
  const Machine::Snapshot before = m.snapshot();
  const Value target = evaluate(m, found->target);
  const auto members =
      needsUpdate(m, target) ? foldedMembers(*found, m.context) : std::vector<FoldedMember>();
  if (members.empty()) {
    m.restore(before);
    return false;
  }
  // With another object in the target's place, whatever still reaches the target is no part of the fold.
  const QualType type = found->target->getType();
  const Value substitute = temporary(m, statement, type);
  {
    const llvm::SaveAndRestore outer(m.substitutes);
    for (const Expr *mention : found->mentions) m.substitutes[mention] = substitute;
    evaluate(m, statement);
  }
  for (const FoldedMember &member : members) {
    Value part = target + member.offset;
    if (member.field) part.field = member.field;
    part.amidPointers |= !isPlain(type);
    update(m, {part, member.type}, member.rule, member.inverted, found->target);
  }
  return true;
}

/// Whether the function was given one object twice, as in `add(&total, &total, &e)`.
static bool hasRepeatedArgument(const Frame &frame) {
  return llvm::any_of(frame.arguments, [&](const Value &one) {
    const Sym::Kind base = one.sym.base().kind();
    return (base == Sym::Variable || base == Sym::Input || base == Sym::Load) &&
           llvm::count_if(frame.arguments, [&](const Value &other) { return other.sym == one.sym; }) > 1;
  });
}

/// For `r->x = a->x + b->x`, where `r` is `a`.
static std::optional<Accumulation> aliasedAccumulationIn(Machine &m, const Expr *statement) {
  for (const Expr *operand : likeOperandsIn(statement, m.context))
    if (auto found = accumulationIn(statement, m.context, operand); found && !operand->refersToBitField()) {
      const Machine::Snapshot before = m.snapshot();
      const Sym target = evaluate(m, found->target).sym, other = evaluate(m, operand).sym;
      m.restore(before);
      if (target == other && target.base().kind() != Sym::Unknown && target.base().kind() != Sym::Settled)
        return found;
    }
  return std::nullopt;
}

bool runUpdate(Machine &m, const Expr *statement) {
  if (!m.options.findsUpdates) return false;
  auto found = accumulationIn(statement, m.context);
  if (!found && hasRepeatedArgument(m.frame())) found = aliasedAccumulationIn(m, statement);
  if (!found || found->target->refersToBitField()) return false;
  const QualType type = found->target->getType();
  const ScalarType scalar = reducedTypeOf(type, found->rule, m.context);
  if (!scalar.isNumber()) return false;
  if (const auto *variable = dyn_cast<DeclRefExpr>(bare(found->target));
      variable && m.frame().own.contains(variable->getDecl()) &&
      !variable->getDecl()->getType()->isReferenceType())
    return false;

  // The iteration's own values are followed exactly, as they may be subscripts.
  const Machine::Snapshot before = m.snapshot();
  const Operand whole(m, statement);
  const bool repeatsEffects = found->repeats && !mayRepeat(m, found->target, found->operands.front());
  const Value target = evaluate(m, found->target);
  if (!needsUpdate(m, target)) {
    m.restore(before);
    return false;
  }
  const EffectLog::Mark mark = m.log.mark();

  for (const Expr *operand : found->operands)
    if (const Value value = valueOf(m, operand); isAggregate(operand->getType()))
      touch(m, Access::Read, {value, operand->getType()}, operand, false);
  const bool skippable = found->rule == Rule::All || found->rule == Rule::Any;
  // Other ranks go on with operands that the serial loop skips, and which may be valid only until then.
  const auto matters = [](const Access &one) {
    return one.kind != Access::Read || one.offset.has(Sym::Uncertain) || !one.base.invariant();
  };
  const bool acts =
      m.log.externalSince(mark) || llvm::any_of(m.log.accessesSince(mark), matters) ||
      (skippable && llvm::any_of(found->operands, [&](const Expr *operand) { return mayFail(m, operand); }));

  // A sum that is rounded to an integer at each step, or clipped to a bool, depends on the order.
  const bool rounds = !scalar.isFloating() && !found->working->isIntegralOrEnumerationType();
  const bool clips = scalar == ir::Type::Bool && (found->rule == Rule::Sum || found->rule == Rule::Xor) &&
                     !(found->rule == Rule::Xor && found->working->isBooleanType());
  // A NaN need not show in a comparison of such numbers.
  const bool isWide =
      found->inverted && scalar != ir::Type::F80 && llvm::any_of(found->operands, [&](const Expr *operand) {
        return scalarTypeOf(operand->getType(), m.context) == ir::Type::F80;
      });
  if (scalar == ir::Type::Bool && skippable) found->rule = found->rule == Rule::All ? Rule::And : Rule::Or;
  update(m, {target, type},
         rounds || clips || (skippable && acts) || repeatsEffects || isWide ? std::nullopt : found->rule,
         found->inverted, found->target);
  return true;
}

bool runExtremum(Machine &m, const IfStmt *branch) {
  if (!m.options.findsUpdates || branch->getElse()) return false;
  std::vector<const Stmt *> statements;
  splitSequence(branch->getThen(), statements);
  // Threads test twice, so that few of them have to enter the critical section.
  if (const auto *inner = statements.size() == 1 ? dyn_cast<IfStmt>(statements[0]) : nullptr;
      inner && !inner->getElse() && !inner->getInit() &&
      sameExpression(branch->getCond(), inner->getCond(), m.context) &&
      mayRepeat(m, branch->getCond(), inner->getCond())) {
    run(m, branch->getThen());
    return true;
  }
  std::vector<const Expr *> tests;
  splitConjunction(branch->getCond(), tests);

  const BinaryOperator *winner = nullptr;
  std::optional<Comparison> compared;
  const Expr *deciding = nullptr;
  for (const Stmt *statement : statements) {
    const auto *expression = dyn_cast<Expr>(statement);
    const auto *assignment = expression ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
    if (!assignment || assignment->getOpcode() != BO_Assign || winner) continue;
    for (const Expr *test : tests)
      if (auto found = comparisonIn(test, assignment->getLHS(), false, m.context);
          found && !(found->rounds && statements.size() > 1) &&
          sameExpression(found->candidate, assignment->getRHS(), m.context))
        std::tie(winner, compared, deciding) = std::tuple(assignment, found, test);
  }
  if (!winner || winner->getLHS()->refersToBitField() ||
      !reducedTypeOf(winner->getType(), compared->rule, m.context).isNumber() ||
      !mayRepeat(m, winner->getLHS(), compared->candidate))
    return false;

  const Machine::Snapshot before = m.snapshot();
  const Value target = evaluate(m, winner->getLHS());
  if (!needsUpdate(m, target)) {
    m.restore(before);
    return false;
  }
  State skipped = State::unreachable();
  std::vector<const Stmt *> guarded;
  std::optional<EffectLog::Mark> decided;
  std::map<Cell, State::Entry> entries;
  for (const Expr *test : tests) {
    if (test == deciding) {
      valueOf(m, compared->candidate);
      update(m, {target, winner->getType()}, compared->rule, false, winner->getLHS());
      // From here on, what runs depends on earlier iterations. Each write must be a companion of the target.
      m.extreme = target.sym;
      decided = m.log.mark();
      entries = m.state.entries;
    }
    if (decided && test != deciding) guarded.push_back(test);
    const Sym outcome = test == deciding ? truth(Sym::unknown()) : condition(m, test);
    State failed = m.state;
    failed.assume(negation(outcome));
    skipped.join(failed);
    m.state.assume(outcome);
  }
  for (const Stmt *statement : statements)
    if (!isa<Expr>(statement) || bare(cast<Expr>(statement)) != winner)
      run(m, guarded.emplace_back(statement));
  m.extreme.reset();
  const bool changesLocals = llvm::any_of(entries, [&](const auto &entry) {
    const auto now = m.state.entries.find(entry.first);
    return entry.first.base.kind() == Sym::Local &&
           (now == m.state.entries.end() || now->second.value.sym != entry.second.value.sym);
  });
  const bool assignsOnly = llvm::all_of(statements, [&](const Stmt *statement) {
    const auto *expression = dyn_cast<Expr>(statement);
    const auto *assignment = expression ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
    const auto *call = expression ? dyn_cast<CXXOperatorCallExpr>(bare(expression)) : nullptr;
    const Expr *left = assignment && assignment->getOpcode() == BO_Assign ? assignment->getLHS()
                       : call && call->getOperator() == OO_Equal          ? call->getArg(0)
                                                                          : nullptr;
    if (!left) return false;
    const Machine::Snapshot now = m.snapshot();
    const bool shared = evaluate(m, left).sym.base().kind() != Sym::Local;
    m.restore(now);
    return shared;
  });
  const auto accumulates = [](const Access &one) { return one.kind == Access::Update; };
  const bool pure = decided && assignsOnly && !changesLocals &&
                    llvm::none_of(m.log.accessesSince(*decided), accumulates) &&
                    !m.log.externalSince(*decided) && !mayStray(m, *decided) &&
                    llvm::none_of(guarded, [&](const Stmt *code) { return mayFail(m, code); });

  if (!pure)
    m.restore(before);
  else
    m.state.join(skipped);
  return pure;
}

} // namespace hpdlc
