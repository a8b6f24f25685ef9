#include "effects/Interpreter.h"

#include "basic/Types.h"
#include "effects/Accesses.h"

#include "effects/Expressions.h"
#include "effects/Lifetimes.h"
#include "effects/Statements.h"
#include "effects/Variables.h"

using namespace clang;

namespace hpdlc {

static std::int64_t nodesIn(const Stmt *code) {
  if (!code) return 0;
  std::int64_t count = 1;
  for (const Stmt *child : code->children()) count += nodesIn(child);
  return count;
}

/// See Sequencing::contended.
static void untilSettled(Machine &m, llvm::function_ref<void()> work) {
  const Machine::Snapshot before = m.snapshot();
  const auto own = m.frame().own, passed = m.frame().passed;
  // A handler of statements keeps notes of its own, which a second run would repeat.
  for (work(); !m.intercept && std::exchange(m.sequencing.grown, false); work()) {
    m.restore(before);
    std::tie(m.frame().own, m.frame().passed) = std::tie(own, passed);
  }
}

void Interpreter::run(const Stmt *code) {
  untilSettled(m_, [&] { hpdlc::run(m_, code); });
}

void Interpreter::runIteration(const Stmt *body) {
  // The fuel is there to stop what grows faster than the source, and not a source that is merely long.
  constexpr std::int64_t fuelPerNode = 16;
  if (m_.fuel > 0) m_.fuel += fuelPerNode * nodesIn(body);
  untilSettled(m_, [&] { runEnclosed(m_, body, Target::Iteration); });
}

void Interpreter::runIf(Sym condition, ArrayRef<const Stmt *> statements) {
  untilSettled(m_, [&] {
    State skipped = m_.state;
    skipped.assume(negation(condition));
    m_.state.assume(condition);
    for (const Stmt *statement : statements) runEnclosed(m_, statement, Target::Block);
    m_.state.join(skipped);
  });
}

void Interpreter::runBlock(const Directive &directive) {
  m_.state = State();
  m_.store.history.resized.clear();
  declareClauses(directive);
  untilSettled(m_, [&] { runEnclosed(m_, directive.body, Target::Block); });
}

Value Interpreter::valueOf(const Expr *expression) { return hpdlc::valueOf(m_, expression); }

Value Interpreter::load(const Value &address, QualType type, const Expr *source) {
  return hpdlc::load(m_, address, type, source);
}

void Interpreter::overwrite(const Area &area, const Expr *source) {
  touch(m_, Access::Write, area, source, false);
}

void Interpreter::destroy(const Value &object, QualType type, const Expr *source) {
  hpdlc::destroy(m_, object, type, source);
}

Effects Interpreter::aside(llvm::function_ref<void()> work) {
  const EffectLog::Mark mark = m_.log.mark();
  work();
  return m_.log.takeSince(mark);
}

static QualType scalarIn(const VarDecl *variable) {
  return variable->getType()->isRecordType() ? QualType(variable->getASTContext().VoidPtrTy)
                                             : variable->getType();
}

void Interpreter::bind(const VarDecl *variable, const Value &value) {
  m_.store.write(addressOf(variable), scalarIn(variable), value);
}

void Interpreter::assign(const VarDecl *variable, const Value &value) {
  aside([&] { store(m_, addressOf(variable), scalarIn(variable), value, nullptr); });
}

Sym Interpreter::heldIn(const VarDecl *variable) {
  return peek(m_, addressOf(variable), scalarIn(variable)).sym;
}

Sym Interpreter::startOf(const VarDecl *variable) {
  Root root = m_.names.rootOf(addressOf(variable).sym);
  const bool pointer = scalarIn(variable)->isPointerType();
  root.argument.kind = pointer ? FootprintArgument::Pointer : FootprintArgument::Integer;
  root.declaration = pointer ? ir::Declaration::Pointer : ir::Declaration::Integer;
  if (variable->getType()->isRecordType()) root.argument.expression += ".base()";
  const Sym value = Sym::atom(Sym::Input, root.name, variable, 0, pointer);
  m_.names.define(value, std::move(root));
  return value;
}

bool Interpreter::bindElement(const CXXForRangeStmt &loop, Sym first, Sym index) {
  const auto *iterator = cast<VarDecl>(loop.getBeginStmt()->getSingleDecl());
  const QualType type = iterator->getType();
  m_.frame().own.insert(iterator);
  const Value slot = temporary(m_, iterator, type);
  struct Part {
    Value address;
    QualType type;
    Sym start, step;
  };
  std::vector<Part> parts;
  if (!forEachScalar(type, m_.context, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
        parts.push_back(
            {slot + offset, scalar, type->isRecordType() ? peek(m_, first + offset, scalar).sym : first, 0});
      }))
    return false;

  // One increment shows how each part of the iterator moves.
  for (const Part &part : parts) m_.store.write(part.address, part.type, part.start);
  const State before = m_.state;
  const EffectLog::Mark mark = m_.log.mark();
  runExpression(m_, loop.getInc());
  bool even = m_.log.accessesSince(mark).empty() && m_.log.obstaclesSince(mark).empty();
  for (Part &part : parts) part.step = withoutWraps(peek(m_, part.address, part.type).sym) - part.start;
  m_.state = before;
  for (const Part &part : parts) {
    even &= part.step.invariant() && llvm::none_of(parts, [&](const Part &other) {
              return other.step != 0 && part.step.mentions(other.start);
            });
    m_.store.write(part.address, part.type, part.start + index * part.step);
  }
  if (even) declare(m_, loop.getLoopVariable());
  return even;
}

Value Interpreter::addressOf(const ValueDecl *decl) { return hpdlc::addressOf(m_, decl, nullptr); }

Sym Interpreter::sizeOf(QualType type) { return hpdlc::sizeOf(m_, type); }

Sym Interpreter::loopValue(FootprintArgument::LoopValue which, unsigned depth, QualType type) {
  return hpdlc::loopValue(m_, which, depth, type);
}

template <class Named> static Area areaWithoutAccesses(Machine &m, const Named &named) {
  const EffectLog::Mark mark = m.log.mark();
  const Area area = areaOf(m, named);
  m.log.dropAccessesSince(mark);
  return area;
}

Area Interpreter::locate(const Expr *expression) { return areaWithoutAccesses(m_, expression); }

Area Interpreter::locate(const Section &section) { return areaWithoutAccesses(m_, section); }

} // namespace hpdlc
