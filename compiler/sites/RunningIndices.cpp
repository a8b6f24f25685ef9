#include "sites/RunningIndices.h"

#include "basic/Types.h"

using namespace clang;

namespace hpdlc {
namespace {

bool canRun(const Interpreter &interpreter, const VarDecl *variable) {
  const QualType type = variable->getType();
  const Program &program = interpreter.program();
  if (type.isVolatileQualified() || variable->getTLSKind() != VarDecl::TLS_None ||
      program.pragmas.isThreadPrivate(*variable))
    return false;
  if (!type->isRecordType())
    return type->isPointerType() ||
           (scalarTypeOf(type, program.context).isInteger() && !type->isBooleanType());
  return variable->hasLocalStorage() && pointerLike(type, program.context) &&
         standardName(type) != "reverse_iterator";
}

/// The polynomial without conversions to types of at least this many bits, which leave the lower bits as they
/// are.
Sym modulo(Sym value, std::int64_t bits) {
  Sym total = 0;
  for (const Sym::Term &term : value.terms()) {
    Sym product = term.coefficient;
    for (const Sym factor : term.factors)
      product =
          product *
          (factor.is(Fn::Wrap) && factor.type().bits() >= bits ? modulo(factor.operands()[0], bits) : factor);
    total = total + product;
  }
  return total;
}

Sym at(Sym value, Sym index, Sym replacement) {
  return value.rewrite([&](Sym atom) { return atom == index ? replacement : atom; });
}

/// An inner loop over a triangle has `max(0, i + 1)` rounds, where the index itself shows that this is `i +
/// 1`.
Sym withoutEmptyRows(Sym step, const Iterations &loop, Sym start) {
  return step.rewrite([&](Sym atom) {
    if (!atom.is(Fn::Max) || atom.operands()[0] != 0) return atom;
    const Sym rounds = atom.operands()[1], rate = rounds.coefficientOf(loop.index);
    const auto growth = (rate * loop.step).constant();
    if (!growth || *growth == 0 || !(rounds - rate * loop.index).invariant()) return atom;
    const Sym least = at(rounds, loop.index, *growth > 0 ? start : start + (loop.count - 1) * loop.step);
    return least.constant().value_or(-1) >= 0 ? rounds : atom;
  });
}

} // namespace

std::vector<const VarDecl *> carriedVariables(const Interpreter &iteration) {
  std::set<Sym> read, changed;
  std::vector<const VarDecl *> carried;
  for (const Access &access : iteration.effects().accesses) {
    const VarDecl *variable = iteration.names().variableAt(access.base);
    if (!variable || (access.kind == Access::Read && access.written >= Written::Usually)) continue;
    if ((access.kind == Access::Read ? read : changed).insert(access.base).second &&
        read.contains(access.base) && changed.contains(access.base) &&
        iteration.names().isNamed(access.base) && canRun(iteration, variable))
      carried.push_back(variable);
  }
  return carried;
}

std::vector<RunningIndex> findRunningIndices(Scope &scope, const Directive &directive,
                                             ArrayRef<const VarDecl *> carried) {
  Interpreter interpreter = scope.interpreter({.resizesTravel = true});
  LoopNest nest(scope, interpreter, directive);
  if (nest.enter(1)) return {};
  std::vector<std::pair<const VarDecl *, Sym>> starts;
  for (const VarDecl *variable : carried)
    if (const Sym address = interpreter.addressOf(variable).sym;
        interpreter.names().isNamed(address) && !llvm::is_contained(nest.variables, address))
      interpreter.bind(variable, starts.emplace_back(variable, interpreter.startOf(variable)).second);
  interpreter.declareClauses(directive);
  nest.runIteration();
  if (!interpreter.state().running()) return {};

  std::set<const VarDecl *> changed;
  for (const Access &access : interpreter.effects().accesses)
    if (const VarDecl *variable = interpreter.names().variableAt(access.base);
        variable && access.kind != Access::Read && !variable->getType()->isArrayType())
      changed.insert(variable->getCanonicalDecl());
  const Iterations &loop = nest.loops[0];
  std::vector<RunningIndex> found;
  for (const auto &[variable, start] : starts) {
    const Sym end = interpreter.heldIn(variable),
              reduced = modulo(end, scope.program.context.getTypeSize(variable->getType()));
    const Sym step = withoutEmptyRows(reduced - start, loop, nest.starts[0]),
              growth = step.coefficientOf(loop.index);
    bool known = end.base() == start.base() && step != 0 && growth.invariant() &&
                 (step - growth * loop.index).invariant() && (growth == 0 || loop.step * loop.step == 1);
    // Such an atom stands for a value before the loop, which later iterations do not see.
    step.forEachAtom([&](Sym atom) {
      if (atom.kind() != Sym::Input && atom.kind() != Sym::Variable) return;
      const VarDecl *source =
          interpreter.names().isNamed(atom) ? interpreter.names().rootOf(atom).variable : nullptr;
      known &= interpreter.names().isNamed(atom) &&
               !(source && (atom.kind() == Sym::Input || source->getType()->isScalarType()) &&
                 changed.contains(source->getCanonicalDecl()));
    });
    if (known) found.push_back({variable, step, reduced != end});
  }
  return found;
}

void bindRunningIndex(Interpreter &interpreter, const RunningIndex &running, const LoopNest &nest) {
  const Iterations &loop = nest.loops[0];
  const Sym moved = loop.index - nest.starts[0], first = at(running.step, loop.index, nest.starts[0]);
  const Sym rounds = Sym::apply(Fn::Div, {moved, loop.step}),
            growth = running.step.coefficientOf(loop.index) * loop.step;
  Sym value =
      interpreter.startOf(running.variable) + quotient(first * moved, loop.step).value_or(first * rounds);
  if (growth != 0) value = value + growth * Sym::apply(Fn::Div, {rounds * (rounds - 1), 2});
  // The runtime bounds each term by itself, which is tight only if all of them rise or fall together.
  if (const Sym last = at(running.step, loop.index, nest.starts[0] + (loop.count - 1) * loop.step);
      growth.constant().value_or(0) < 0 && last.constant().value_or(-1) >= 0) {
    const Sym step = Sym::apply(Fn::Max, {0, running.step});
    value = interpreter.startOf(running.variable) +
            Sym::apply(Fn::Div, {first * (first - growth) - step * (step - growth), growth * -2});
  }
  if (running.wraps)
    value = Sym::wrap(scalarTypeOf(running.variable->getType(), interpreter.program().context), value);
  interpreter.assign(running.variable, value);
}

Role takeRunningIndex(Interpreter &interpreter, const RunningIndex &running, std::vector<Access> &accesses) {
  Access access;
  access.kind = Access::Update;
  access.base = interpreter.addressOf(running.variable).sym;
  access.type = scalarTypeOf(running.variable->getType(), interpreter.program().context);
  if (!access.type.isInteger()) access.type = ir::Type::U64;
  access.width = ir::sizeOf(access.type.number());
  access.rule = ir::Rule::Running;
  access.stored = running.step;
  std::erase_if(accesses, [&](const Access &one) {
    if (one.base == access.base && !access.source) access.source = one.source;
    return one.base == access.base;
  });
  return {Role::Reduce, access};
}

} // namespace hpdlc
