// The interpreter's rules for statements other than loops.
#include "analysis/Interpreter.h"
#include "analysis/Site.h"
#include "analysis/Types.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdl {

Interpreter::Snapshot Interpreter::snapshot() {
  return {state_,
          frame().returns,
          frame().gotos,
          frame().targets,
          effects_.accesses.size(),
          effects_.obstacles.size(),
          effects_.readsAnything};
}

void Interpreter::restore(const Snapshot &snapshot) {
  state_ = snapshot.state;
  frame().returns = snapshot.returns;
  frame().gotos = snapshot.gotos;
  frame().targets = snapshot.targets;
  effects_.accesses.resize(snapshot.accesses);
  if (fuel_ > 0) effects_.obstacles.resize(snapshot.obstacles);
  effects_.readsAnything = snapshot.readsAnything;
}

void Interpreter::markPartial(std::size_t fromAccess) {
  for (Access &access : llvm::drop_begin(effects_.accesses, fromAccess)) access.partial = true;
}

void Interpreter::runIteration(const Stmt *body, bool mayContinue) {
  frame().targets.emplace_back();
  if (!mayContinue) frame().targets.back().entry = state_; // As a switch is, to `continue`.
  run(body);
  state_.join(frame().targets.back().continues);
  frame().targets.pop_back();
  for (const auto &[label, state] : frame().gotos)
    if (state.running())
      effects_.obstacles.push_back({Obstacle::Jump, body, "goto " + label->getName().str()});
}

void Interpreter::run(const Stmt *code) {
  if (!code) return;
  if (const Directive *directive = program_.pragmas.directiveAt(code)) {
    if (directive->kind == Directive::Proxy) return declareClauses(*this, *directive);
    // A directive inside other analysed code runs serially.
    return onDirective ? onDirective(*directive) : run(directive->body);
  }
  if (const auto *expression = dyn_cast<Expr>(code)) return runExpression(expression);
  switch (code->getStmtClass()) {
  case Stmt::NullStmtClass: return;
  case Stmt::CompoundStmtClass: return runBlock(cast<CompoundStmt>(code));
  case Stmt::AttributedStmtClass: return run(cast<AttributedStmt>(code)->getSubStmt());
  case Stmt::DeclStmtClass:
    for (const Decl *decl : cast<DeclStmt>(code)->decls()) {
      if (const auto *variable = dyn_cast<VarDecl>(decl)) declare(variable);
      if (const auto *alias = dyn_cast<TypedefNameDecl>(decl)) learnSizes(alias->getUnderlyingType());
    }
    return;
  case Stmt::IfStmtClass: return runIf(cast<IfStmt>(code));
  case Stmt::SwitchStmtClass: return runSwitch(cast<SwitchStmt>(code));
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    if (frame().targets.empty() || !frame().targets.back().entry) {
      effects_.obstacles.push_back({Obstacle::Opaque, code, "a switch jumps into a loop"});
    } else {
      State entered = *frame().targets.back().entry;
      entered.assume(truth(Sym::unknown()));
      state_.join(entered);
    }
    return run(cast<SwitchCase>(code)->getSubStmt());
  case Stmt::LabelStmtClass: {
    const LabelDecl *label = cast<LabelStmt>(code)->getDecl();
    frame().passed.insert(label);
    if (auto waiting = frame().gotos.extract(label)) {
      waiting.mapped().blurPath(0);
      state_.join(waiting.mapped());
    }
    return run(cast<LabelStmt>(code)->getSubStmt());
  }
  case Stmt::ForStmtClass:
  case Stmt::WhileStmtClass:
  case Stmt::DoStmtClass:
  case Stmt::CXXForRangeStmtClass: return runLoop(code);
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
  case Stmt::ReturnStmtClass:
  case Stmt::GotoStmtClass: return runJump(code);
  case Stmt::CXXTryStmtClass: return runTry(cast<CXXTryStmt>(code));
  default: obstacle(Obstacle::Opaque, code, "hpdlc does not follow this kind of statement");
  }
}

void Interpreter::runExpression(const Expr *expression) {
  if (!state_.running()) return;
  const Expr *inner = expression->IgnoreImplicit()->IgnoreParens();
  if (const auto *comma = dyn_cast<BinaryOperator>(inner); comma && comma->isCommaOp()) {
    runExpression(comma->getLHS());
    runExpression(comma->getRHS());
  } else if (!runUpdate(inner)) {
    evaluate(expression);
  }
}

void Interpreter::runBlock(const CompoundStmt *block) {
  std::vector<const VarDecl *> objects;
  State before;
  for (const Stmt *statement : block->body()) {
    run(statement);
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl); variable && frame().own.contains(variable) &&
                                                            variable->needsDestruction(context_) &&
                                                            state_.running()) {
          objects.push_back(variable);
          before = state_;
        }
  }
  if (objects.empty()) return;
  // The block may also be left by a jump, with other values in the objects than they have at its end.
  std::swap(state_, before);
  for (const VarDecl *variable : objects) {
    const Value object = addressOf(variable, nullptr);
    for (auto &[cell, entry] : state_.entries)
      if (cell.base == object.sym && entry.value.sym.base() == 0) entry.value = Sym::unknown();
    destroy(object, variable->getType(), variable->getInit());
  }
  std::swap(state_, before);
}

static bool mentionsLocal(const Stmt *code) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(code);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return code && ((variable && variable->hasLocalStorage() && !name->isNonOdrUse()) ||
                  isa<CXXThisExpr>(code) || llvm::any_of(code->children(), mentionsLocal));
}

void Interpreter::declare(const VarDecl *variable) {
  if (!state_.running()) {
    if (variable->hasLocalStorage()) frame().own.insert(variable);
    return;
  }
  if (!variable->hasLocalStorage()) {
    frame().passed.insert(variable);
    const Expr *value = variable->isStaticLocal() ? variable->getInit() : nullptr;
    if (!value || value->isConstantInitializer(context_, variable->getType()->isReferenceType())) return;
    // Each rank initialises it at its own first call, which is the same only for a constant made of
    // constants.
    const std::size_t accesses = effects_.accesses.size();
    if (!mentionsLocal(value))
      initialise(temporary(variable, variable->getType()), variable->getType(), value);
    if (mentionsLocal(value) || !variable->getType().isConstQualified() ||
        effects_.accesses.size() != accesses)
      obstacle(Obstacle::Opaque, value, "the first call initialises '" + variable->getName().str() + "'");
    return;
  }
  if (variable->hasAttr<CleanupAttr>())
    obstacle(Obstacle::Opaque, variable->getInit(), "a variable has a cleanup");
  const QualType type = variable->getType();
  learnSizes(type);
  frame().own.insert(variable);
  const Value slot = temporary(variable, type);
  if (variable->getInit())
    initialise(slot, type, variable->getInit());
  else if (!isAggregate(type))
    poke(slot, type, type->isPointerType() ? Value(0) : anyValue(type));
  if (const auto *parts = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl *binding : parts->bindings())
      if (const VarDecl *holder = binding->getHoldingVar()) declare(holder);
}

void Interpreter::bind(const VarDecl *variable, const Value &value) {
  const QualType type = variable->getType();
  poke(addressOf(variable, nullptr), type->isRecordType() ? QualType(context_.VoidPtrTy) : type, value);
}

bool Interpreter::bindElement(const CXXForRangeStmt &loop, Sym first, Sym index) {
  const auto *iterator = cast<VarDecl>(loop.getBeginStmt()->getSingleDecl());
  const QualType type = iterator->getType();
  frame().own.insert(iterator);
  const Value slot = temporary(iterator, type);
  struct Part {
    Value address;
    QualType type;
    Sym start, step;
  };
  std::vector<Part> parts;
  if (!forEachScalar(type, context_, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
        parts.push_back(
            {slot + offset, scalar, type->isRecordType() ? peek(first + offset, scalar).sym : first, 0});
      }))
    return false;

  // One increment shows how each part of the iterator moves.
  for (const Part &part : parts) poke(part.address, part.type, part.start);
  const Snapshot before = snapshot();
  runExpression(loop.getInc());
  bool even = effects_.accesses.size() == before.accesses && effects_.obstacles.size() == before.obstacles;
  for (Part &part : parts) part.step = withoutWraps(peek(part.address, part.type).sym) - part.start;
  restore(before);
  for (const Part &part : parts) {
    even &= part.step.invariant() && llvm::none_of(parts, [&](const Part &other) {
              return other.step != 0 && part.step.mentions(other.start);
            });
    poke(part.address, part.type, part.start + index * part.step);
  }
  if (even) declare(loop.getLoopVariable());
  return even;
}

void Interpreter::runIf(const IfStmt *branch) {
  run(branch->getInit());
  run(branch->getConditionVariableDeclStmt());
  if (branch->isConsteval()) return run(branch->isNegatedConsteval() ? branch->getThen() : branch->getElse());
  if (state_.running() && runExtremum(branch)) return;
  const Sym test = state_.running() ? condition(branch->getCond()) : Sym(1);
  State other = state_;
  other.assume(negation(test));
  state_.assume(test);
  run(branch->getThen());
  std::swap(state_, other);
  run(branch->getElse());
  // An arm that ends the program leaves what follows as certain as what came before.
  const std::size_t common = std::ranges::mismatch(other.path, state_.path).in1 - other.path.begin();
  State &survivor = other.flow == State::Ended ? state_ : other;
  const bool ends = other.flow == State::Ended || state_.flow == State::Ended;
  if (ends && survivor.running() && !test.constant() && survivor.path.size() > common &&
      conjunction(survivor.path, common) == (&survivor == &other ? test : negation(test)) &&
      !test.invariant())
    survivor.path.resize(common);
  other.join(state_);
  state_ = std::move(other);
}

void Interpreter::runSwitch(const SwitchStmt *choice) {
  run(choice->getInit());
  run(choice->getConditionVariableDeclStmt());
  if (state_.running()) valueOf(choice->getCond());
  const State entry = state_;
  frame().targets.emplace_back().entry = entry;
  state_.flow = State::Ended;
  run(choice->getBody());
  const Target target = std::move(frame().targets.back());
  frame().targets.pop_back();
  state_.join(target.breaks);
  bool complete = choice->isAllEnumCasesCovered();
  for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
    complete |= isa<DefaultStmt>(label);
  if (!complete) state_.join(entry);
}

void Interpreter::runTry(const CXXTryStmt *attempt) {
  const std::size_t accesses = effects_.accesses.size();
  const State entry = state_;
  const Stmt *throws = effects_.throws, *mayThrow = effects_.mayThrow;
  run(attempt->getTryBlock());
  markPartial(accesses);
  State after = state_;
  for (unsigned k = 0; k < attempt->getNumHandlers(); k++) {
    const CXXCatchStmt *handler = attempt->getHandler(k);
    if (!handler->getExceptionDecl())
      std::tie(effects_.throws, effects_.mayThrow) = std::pair(throws, mayThrow);
    // The exception may come from anywhere in the block, so nothing that could have changed is known.
    state_ = entry;
    state_.assume(truth(Sym::unknown()));
    for (const Access &access : llvm::drop_begin(effects_.accesses, accesses))
      if (access.steers()) state_.clobber(access.base, nullptr);
    for (auto &[cell, value] : state_.entries) {
      const auto later = after.entries.find(cell);
      if (cell.base.kind() == Sym::Local && cell.base.key() &&
          (later == after.entries.end() || later->second.value.sym != value.value.sym || !after.running()))
        value.value = value.value.sym.base() == 0 ? Sym::unknown() : Sym::unknownPointer();
    }
    if (const VarDecl *caught = handler->getExceptionDecl()) {
      frame().own.insert(caught);
      const Value slot = temporary(caught, caught->getType());
      if (caught->getType()->isReferenceType()) poke(slot, caught->getType(), heap());
    }
    run(handler->getHandlerBlock());
    after.join(state_);
  }
  state_ = std::move(after);
}

void Interpreter::jumpTo(State &target) {
  target.join(state_);
  state_.flow = State::Jumped;
}

void Interpreter::runJump(const Stmt *jump) {
  if (!state_.running()) return;
  std::vector<Target> &targets = frame().targets;
  const auto *result = dyn_cast<ReturnStmt>(jump);
  if (const auto *go = dyn_cast<GotoStmt>(jump)) {
    if (!context_.getSourceManager().isBeforeInTranslationUnit(go->getLabel()->getLocation(),
                                                               go->getGotoLoc()))
      return jumpTo(frame().gotos.try_emplace(go->getLabel(), State::unreachable()).first->second);
    if (frame().passed.contains(go->getLabel()))
      obstacle(Obstacle::Opaque, jump, "hpdlc does not follow a goto that jumps back");
    else
      obstacle(Obstacle::Jump, jump, "goto");
  } else if (result && frames_.size() > 1) {
    const QualType type = frame().function->getReturnType();
    if (result->getRetValue() && type->isVoidType())
      runExpression(result->getRetValue());
    else if (result->getRetValue())
      initialise(frame().result, type, result->getRetValue());
    return jumpTo(frame().returns);
  } else if (result) {
    if (result->getRetValue()) valueOf(result->getRetValue());
    obstacle(Obstacle::Jump, jump, "return");
  } else if (isa<BreakStmt>(jump)) {
    const bool leavesShared = mode_ != Replicated && frames_.size() == 1 && targets.size() == 1;
    if (!targets.empty() && !leavesShared) return jumpTo(targets.back().breaks);
    obstacle(Obstacle::Jump, jump, "break");
  } else {
    const auto loop =
        std::find_if(targets.rbegin(), targets.rend(), [](const Target &one) { return !one.entry; });
    if (loop != targets.rend() && !(mode_ == Single && frames_.size() == 1 && loop + 1 == targets.rend()))
      return jumpTo(loop->continues);
    obstacle(Obstacle::Jump, jump, "continue");
  }
  state_.flow = State::Jumped;
}

} // namespace hpdl
