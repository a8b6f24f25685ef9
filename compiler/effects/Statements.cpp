#include "effects/Statements.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Areas.h"
#include "effects/Calls.h"
#include "effects/Expressions.h"
#include "effects/InnerLoops.h"
#include "effects/Lifetimes.h"
#include "effects/Updates.h"
#include "effects/Variables.h"
#include "program/Linkage.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdlc {

/// For `a = b`, and for `a = -b` in floating point, which cannot trap: `b`.
static const Expr *copiedBy(const Expr *expression) {
  const auto *assignment = dyn_cast<BinaryOperator>(expression);
  if (!assignment || assignment->getOpcode() != BO_Assign) return nullptr;
  const Expr *value = assignment->getRHS()->IgnoreParens();
  if (const auto *sign = dyn_cast<UnaryOperator>(value);
      sign && sign->getOpcode() == UO_Minus && value->getType()->isRealFloatingType())
    value = sign->getSubExpr()->IgnoreParens();
  const auto *load = dyn_cast<ImplicitCastExpr>(value);
  const bool isLoad = load && load->getCastKind() == CK_LValueToRValue && !load->getType()->isBooleanType();
  return isLoad ? load->getSubExpr() : nullptr;
}

void runExpression(Machine &m, const Expr *expression) {
  if (!m.state.running()) return;
  if (const auto *full = dyn_cast<ExprWithCleanups>(expression))
    return runFullExpression(m, [&] { runExpression(m, full->getSubExpr()); });
  const Expr *inner = expression->IgnoreImplicit()->IgnoreParens();
  if (const auto *comma = dyn_cast<BinaryOperator>(inner); comma && comma->isCommaOp()) {
    runExpression(m, comma->getLHS());
    runExpression(m, comma->getRHS());
  } else if (isFaulty(inner) ||
             !(runUpdate(m, inner) || runFold(m, inner) || runSearch(m, inner) || runAtomic(m, inner))) {
    const EffectLog::Mark mark = m.log.mark();
    evaluate(m, expression);
    if (const Expr *source = copiedBy(inner);
        source && !m.log.accessesSince(mark).empty() &&
        m.log.accessesSince(mark).back().source == cast<BinaryOperator>(inner)->getLHS())
      m.log.markCopy(mark, source);
  }
}

static bool mentionsLocal(const Stmt *code) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(code);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return code && ((variable && variable->hasLocalStorage() && !name->isNonOdrUse()) ||
                  isa<CXXThisExpr>(code) || llvm::any_of(code->children(), mentionsLocal));
}

/// An integer's is an unknown with the variable as its key, which a valid program never uses.
static Value unsetValue(Machine &m, const VarDecl *variable) {
  const QualType type = variable->getType();
  if (type->isPointerType()) return Value(0);
  return type->isIntegerType() ? Value(Sym::atom(Sym::Unknown, "", variable, 0, false))
                               : m.store.anyValue(type);
}

void declare(Machine &m, const VarDecl *variable) {
  if (!m.state.running()) {
    if (variable->hasLocalStorage()) m.frame().own.insert(variable);
    return;
  }
  if (!variable->hasLocalStorage()) {
    m.frame().passed.insert(variable);
    const Expr *value = variable->isStaticLocal() ? variable->getInit() : nullptr;
    if (!value ||
        value->isConstantInitializer(variable->getASTContext(), variable->getType()->isReferenceType()))
      return;
    const EffectLog::Mark mark = m.log.mark();
    if (m.options.initialisesStatics && !variable->getType()->isReferenceType()) {
      const State skipped = m.state;
      initialise(m, temporary(m, variable, variable->getType()), variable->getType(), value);
      return joinSkipped(m, skipped, mark);
    }
    // Each rank initialises it at its own first call, which is the same only for a constant made of
    // constants.
    if (!mentionsLocal(value))
      initialise(m, temporary(m, variable, variable->getType()), variable->getType(), value);
    if (mentionsLocal(value) || !variable->getType().isConstQualified() ||
        !m.log.accessesSince(mark).empty() || m.log.externalSince(mark) ||
        !m.log.obstaclesSince(mark).empty())
      m.obstacle(Obstacle::Opaque, value, {Reason::StaticInitialiser, variable->getName()});
    return;
  }
  if (variable->hasAttr<CleanupAttr>()) m.obstacle(Obstacle::Opaque, variable->getInit(), Reason::Cleanup);
  const QualType type = variable->getType();
  learnSizes(m, type);
  m.frame().own.insert(variable);
  const Value slot = temporary(m, variable, type);
  if (variable->getInit())
    initialise(m, slot, type, variable->getInit());
  else if (!isAggregate(type))
    m.store.write(slot, type, unsetValue(m, variable));
  beginLifetime(m, {slot, type}, variable->getInit(), Lifetime::EndOfScope);
  if (const auto *parts = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl *binding : parts->bindings())
      if (const VarDecl *holder = binding->getHoldingVar()) declare(m, holder);
}

static void runIf(Machine &m, const IfStmt *branch) {
  run(m, branch->getInit());
  run(m, branch->getConditionVariableDeclStmt());
  if (branch->isConsteval())
    return run(m, branch->isNegatedConsteval() ? branch->getThen() : branch->getElse());
  if (m.state.running() && (runExtremum(m, branch) || runSearch(m, branch))) return;
  const Sym test = m.state.running() ? condition(m, branch->getCond()) : Sym(1);
  State other = m.state;
  other.assume(negation(test));
  m.state.assume(test);
  run(m, branch->getThen());
  std::swap(m.state, other);
  run(m, branch->getElse());
  // An arm that ends the program leaves what follows as certain as what came before.
  const std::size_t common = std::ranges::mismatch(other.path, m.state.path).in1 - other.path.begin();
  State &survivor = other.flow == State::Ended ? m.state : other;
  const bool ends = other.flow == State::Ended || m.state.flow == State::Ended;
  if (ends && survivor.running() && !test.constant() && survivor.path.size() > common &&
      conjunction(survivor.path, common) == (&survivor == &other ? test : negation(test)) &&
      !test.invariant())
    survivor.path.resize(common);
  other.join(m.state);
  m.state = std::move(other);
}

static void runSwitch(Machine &m, const SwitchStmt *choice) {
  run(m, choice->getInit());
  run(m, choice->getConditionVariableDeclStmt());
  if (m.state.running()) valueOf(m, choice->getCond());
  const State entry = m.state;
  m.frame().targets.push_back({.kind = Target::Switch, .entry = entry});
  m.state.flow = State::Ended;
  run(m, choice->getBody());
  const Target target = std::move(m.frame().targets.back());
  m.frame().targets.pop_back();
  m.state.join(target.breaks);
  for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
    if (isa<DefaultStmt>(label)) return;
  // An enumeration may hold other values than its named ones, but an independent loop does not rely on that
  // to hand a temporary on.
  State unmatched = entry;
  if (choice->isAllEnumCasesCovered() && m.state.running())
    for (const auto &[cell, definition] : m.state.definitions) {
      State::Definition &usual = unmatched.definitions[cell];
      usual = {definition.size, std::max(usual.level, std::min(definition.level, Written::Usually))};
    }
  m.state.join(unmatched);
}

static void runTry(Machine &m, const CXXTryStmt *attempt) {
  const EffectLog::Mark mark = m.log.mark();
  const State entry = m.state;

  const std::map<Cell, int> writes = m.store.writes;
  // States are joined by their conditions, so those of the block and of each handler must exclude the others.
  const Sym completes = truth(Sym::unknown());
  Sym passedOver = negation(completes);
  m.state.assume(completes);
  const std::vector<Lifetime> made = collectLifetimes(m, [&] { run(m, attempt->getTryBlock()); });
  const bool throws =
      m.log.effects().thrower() || m.log.effects().rarelyThrows || m.log.effects().hasUnknownCode();
  m.log.markPartial(mark);
  const State after = m.state;
  std::vector<State> ends{after};
  for (unsigned k = 0; k < attempt->getNumHandlers(); k++) {
    const CXXCatchStmt *handler = attempt->getHandler(k);
    if (!handler->getExceptionDecl()) m.log.catchSince(mark);
    // The exception may come from anywhere in the block, so nothing that could have changed is known.
    m.state = entry;
    const Sym isChosen = k + 1 < attempt->getNumHandlers() ? truth(Sym::unknown()) : Sym(1);
    m.state.assume(both(passedOver, isChosen));
    passedOver = both(passedOver, negation(isChosen));
    for (const Access &access : m.log.accessesSince(mark))
      if (access.altersLoads()) m.store.forget({access.address()}, Sym::unknown());
    for (auto &[cell, value] : m.state.entries) {
      const auto earlier = writes.find(cell);
      const auto later = after.entries.find(cell);
      if (cell.base.kind() == Sym::Local && cell.base.key() &&
          (later == after.entries.end() || later->second.value.sym != value.value.sym || !after.running() ||
           earlier == writes.end() || earlier->second != m.store.writes[cell] ||
           m.store.history.exposed.contains(cell.base)))
        value.value = value.value.sym.base() == 0 ? Sym::unknown() : Sym::unknownPointer();
    }
    if (throws)
      for (const Lifetime &one : llvm::reverse(made))
        destroy(m, one.object.address, one.object.type, one.source);
    if (const VarDecl *caught = handler->getExceptionDecl()) {
      // The program's own code would copy the exception, and destroy the copy.
      if (const CXXRecordDecl *record = caught->getType()->getAsCXXRecordDecl();
          record && !isSystem(record) &&
          (record->hasUserDeclaredCopyConstructor() || record->hasUserDeclaredDestructor()))
        m.obstacle(Obstacle::Opaque, handler, Reason::UnfollowedStatement);
      m.frame().own.insert(caught);
      const Value slot = temporary(m, caught, caught->getType());
      if (caught->getType()->isReferenceType())
        m.store.write(slot, caught->getType(), heap());
      else if (m.store.holdsPointers(heap()))
        m.store.notePointersIn(slot.sym);
    }
    run(m, handler->getHandlerBlock());
    ends.push_back(m.state);
  }
  for (const State &end : llvm::drop_begin(llvm::reverse(ends))) m.state.join(end);
  // Handlers that end the program leave what follows as certain as what came before.
  if (llvm::all_of(llvm::drop_begin(ends), [](const State &end) { return end.flow == State::Ended; }))
    std::erase(m.state.path, completes);
}

/// The target that the statement refers to, or none if it leaves the function or goes to a label.
static std::optional<std::size_t> targetOf(const Frame &frame, const Stmt *jump) {
  if (isa<BreakStmt, ContinueStmt>(jump))
    for (std::size_t k = frame.targets.size(); k-- > 0;)
      if (isa<BreakStmt>(jump) || frame.targets[k].kind != Target::Switch) return k;
  return std::nullopt;
}

/// The real compiler may make the variable itself the result, and leave out the copy.
static void returnVariable(Machine &m, const ReturnStmt *result, QualType type) {
  const Expr *value = result->getRetValue();
  const Value variable = addressOf(m, result->getNRVOCandidate(), nullptr), to = m.frame().result;
  const EffectLog::Mark mark = m.log.mark();
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (isSystem(record) || record->isTriviallyCopyable()) {
    initialise(m, to, type, value);
    if (!isPlain(type)) m.log.markPartial(mark);
  } else {
    State elided = m.state;
    relocate(m, to, variable, type, value);
    std::swap(m.state, elided);
    initialise(m, to, type, value);
    joinSkipped(m, elided, mark);
  }
  const bool hasOthers = llvm::any_of(
      m.frame().lifetimes, [&](const Lifetime &one) { return one.object.address.sym != variable.sym; });
  leaveScopes(m, 0);
  if (!hasOthers || !m.state.running()) return;
  // Their destructors may have changed it.
  const State copied = m.state;
  copy(m, to, variable, type, value);
  joinSkipped(m, copied, m.log.mark());
}

static void runJump(Machine &m, const Stmt *jump) {
  if (!m.state.running()) return;
  const auto *result = dyn_cast<ReturnStmt>(jump);
  const QualType type = m.frame().function->getReturnType();
  const bool mayElide =
      result && result->getNRVOCandidate() && type->getAsCXXRecordDecl() && m.frames.size() > 1;
  if (const Expr *value = result && !mayElide ? result->getRetValue() : nullptr) {
    if (m.frames.size() == 1)
      valueOf(m, value);
    else if (type->isVoidType())
      runExpression(m, value);
    else
      initialise(m, m.frame().result, type, value);
  }
  const auto position = targetOf(m.frame(), jump);
  mayElide ? returnVariable(m, result, type) : leaveScopes(m, position ? *position + 1 : 0);

  Frame &frame = m.frame();
  Target *target = position ? &frame.targets[*position] : nullptr;
  const auto leaves = [&](const char *word) { m.obstacle(Obstacle::Jump, jump, {Reason::Leaves, word}); };
  if (const auto *go = dyn_cast<GotoStmt>(jump)) {
    if (!go->getLabel()->getASTContext().getSourceManager().isBeforeInTranslationUnit(
            go->getLabel()->getLocation(), go->getGotoLoc()))
      frame.gotos.try_emplace(go->getLabel(), State::unreachable()).first->second.join(m.state);
    else if (frame.passed.contains(go->getLabel()))
      m.obstacle(Obstacle::Opaque, jump, Reason::BackwardGoto);
    else
      leaves("goto");
  } else if (result) {
    m.frames.size() > 1 ? frame.returns.join(m.state) : leaves("return");
  } else if (isa<BreakStmt>(jump)) {
    target && target->kind <= Target::Switch ? target->breaks.join(m.state) : leaves("break");
  } else {
    target && target->kind != Target::Block ? target->continues.join(m.state) : leaves("continue");
  }
  m.state.flow = State::Jumped;
}

void runEnclosed(Machine &m, const Stmt *body, Target::Kind kind) {
  m.frame().targets.push_back({kind});
  runScope(m, [&] { run(m, body); });
  m.state.join(m.frame().targets.back().continues);
  m.frame().targets.pop_back();
  leaveScopes(m, 0); // The element of a range-for.
  m.frame().lifetimes.clear();
  for (const auto &[label, state] : m.frame().gotos)
    if (state.running())
      m.log.add({Obstacle::Jump, body, {Reason::Leaves, "goto " + label->getName().str()}});
}

static void runBlock(Machine &m, const Stmt *block) {
  const std::optional<OpenMpBlock> kind = m.program.linkage.blockAt(block);
  if (kind == OpenMpBlock::Flush) return m.obstacle(Obstacle::Unshareable, block, Reason::ThreadsSignal);
  if (kind == OpenMpBlock::Kept) m.obstacle(Obstacle::Opaque, block, Reason::UnfollowedOpenMp);
  const llvm::SaveAndRestore exclusive(m.exclusive,
                                       kind && m.exclusive != OpenMpBlock::Locked ? kind : m.exclusive);
  runScope(m, [&] {
    for (const Stmt *statement : block->children()) run(m, statement);
  });
}

void run(Machine &m, const Stmt *code) {
  if (!code || (m.intercept && m.intercept(code))) return;
  if (const Directive *directive = m.program.linkage.directiveAt(code)) {
    if (directive->kind == Directive::Proxy) return declareClauses(m, *directive);
    // A directive inside other analysed code runs serially.
    return run(m, directive->body);
  }
  if (const auto *expression = dyn_cast<Expr>(code)) return runExpression(m, expression);
  switch (code->getStmtClass()) {
  case Stmt::NullStmtClass: return;
  case Stmt::CompoundStmtClass: return runBlock(m, code);
  case Stmt::AttributedStmtClass: return run(m, cast<AttributedStmt>(code)->getSubStmt());
  case Stmt::DeclStmtClass:
    for (const Decl *decl : cast<DeclStmt>(code)->decls()) {
      if (const auto *variable = dyn_cast<VarDecl>(decl)) declare(m, variable);
      if (const auto *alias = dyn_cast<TypedefNameDecl>(decl)) learnSizes(m, alias->getUnderlyingType());
    }
    return;
  case Stmt::IfStmtClass: return runScope(m, [&] { runIf(m, cast<IfStmt>(code)); });
  case Stmt::SwitchStmtClass: return runScope(m, [&] { runSwitch(m, cast<SwitchStmt>(code)); });
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    if (m.frame().targets.empty() || m.frame().targets.back().kind != Target::Switch) {
      m.log.add({Obstacle::Opaque, code, Reason::SwitchIntoLoop});
    } else {
      State entered = m.frame().targets.back().entry;
      entered.assume(truth(Sym::unknown()));
      m.state.join(entered);
    }
    return run(m, cast<SwitchCase>(code)->getSubStmt());
  case Stmt::LabelStmtClass: {
    const LabelDecl *label = cast<LabelStmt>(code)->getDecl();
    m.frame().passed.insert(label);
    if (auto waiting = m.frame().gotos.extract(label)) {
      waiting.mapped().blurPath(0);
      m.state.join(waiting.mapped());
    }
    return run(m, cast<LabelStmt>(code)->getSubStmt());
  }
  case Stmt::ForStmtClass:
  case Stmt::WhileStmtClass:
  case Stmt::DoStmtClass:
  case Stmt::CXXForRangeStmtClass: return runScope(m, [&] { runLoop(m, code); });
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
  case Stmt::ReturnStmtClass:
  case Stmt::GotoStmtClass: return runJump(m, code);
  case Stmt::CXXTryStmtClass: return runTry(m, cast<CXXTryStmt>(code));
  default: m.obstacle(Obstacle::Opaque, code, Reason::UnfollowedStatement);
  }
}

} // namespace hpdlc
