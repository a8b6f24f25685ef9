#include "dependence/Temporaries.h"

#include "basic/Types.h"
#include "dependence/Overlap.h"

using namespace clang;

namespace hpdlc {

const VarDecl *localScalar(const Interpreter &interpreter, Sym base) {
  const VarDecl *variable = interpreter.names().variableAt(base);
  const bool scalar = variable && variable->hasLocalStorage() && !isAggregate(variable->getType()) &&
                      !variable->getType()->isReferenceType() && !interpreter.program().escapes(variable);
  return scalar ? variable : nullptr;
}

/// Whether an iteration may read a part of the memory that it has not set, and that an earlier loop has left.
static bool readsOlderValues(const Effects &effects, const Access &left) {
  std::vector<const Access *> writes;
  for (const Access &access : effects.accesses) {
    if (access.base != left.base) continue;
    if (access.kind == Access::Write) {
      writes.push_back(&access);
    } else if (access.mayOverlap(left) && access.written < Written::Usually) {
      std::vector<const Access *> near;
      llvm::copy_if(writes, std::back_inserter(near),
                    [&](const Access *one) { return one->mayOverlap(access); });
      if (mayReachBeyond(access, near)) return true;
    }
  }
  return false;
}

/// Where data picks the subscripts of a read or ends a write, no comparison of bounds shows what is set. The
/// loop must then set just what it reads, or all that the earlier loop has left.
static bool readsWhatItMayNotSet(const Effects &effects, const Access &left) {
  const auto isWrite = [&](const Access &one) { return one.kind == Access::Write && one.mayOverlap(left); };
  const bool unsureWrites = llvm::any_of(
      effects.accesses, [&](const Access &one) { return isWrite(one) && one.offset.has(Sym::Uncertain); });
  return llvm::any_of(effects.accesses, [&](const Access &read) {
    return read.kind != Access::Write && read.mayOverlap(left) && read.written < Written::Usually &&
           (unsureWrites || read.offset.has(Sym::Uncertain)) &&
           llvm::none_of(
               effects.accesses,
               [&](const Access &write) {
                 return isWrite(write) && (haveSameEnds(write, read) || haveSameEnds(write, left));
               });
  });
}

/// Whether each iteration of another loop sets this memory before it reads it, too.
static bool isTemporaryOf(const Interpreter &like, const Directive &loop, const FunctionDecl *function,
                          const Access &left) {
  if (loop.kind != Directive::Independent) return false;
  const Sym base = left.base;
  Interpreter interpreter(like.program(), like.models(), function, Options::iteration());
  interpreter.run(loop.body);
  const Effects &effects = interpreter.effects();
  // The loop's own variable is a range here, but has one value in each iteration.
  Effects iteration = effects;
  for (Access &access : iteration.accesses)
    access.offset = access.offset.rewrite(
        [](Sym atom) { return atom.kind() == Sym::Range && atom.tag() == 1 ? Sym::unknown() : atom; });
  const auto first = llvm::find_if(effects.accesses, [&](const Access &one) { return one.base == base; });
  if (!effects.obstacles.empty() || effects.readsAnything || first == effects.accesses.end() ||
      first->kind != Access::Write || readsOlderValues(iteration, left) ||
      readsWhatItMayNotSet(effects, left))
    return false;
  return llvm::all_of(effects.accesses, [&](const Access &access) {
    if (access.base != base) return true;
    bool byIteration = false;
    access.offset.forEachAtom([&](Sym atom) {
      byIteration |= atom.kind() == Sym::Range && atom.tag() == 1 && access.offset.coefficientOf(atom) != 0;
    });
    const bool follows = llvm::all_of(first->path, [&](Sym condition) {
      return condition.is(Fn::Runs) || llvm::is_contained(access.path, condition);
    });
    return access.kind == Access::Write ? !byIteration : follows;
  });
}

bool isDeadAfter(const Interpreter &interpreter, const Directive &directive, const Access &write) {
  if (const VarDecl *scalar = localScalar(interpreter, write.base))
    return !interpreter.program().isLiveAfter(scalar, directive, interpreter.function());
  const bool pointee = write.base.kind() != Sym::Variable;
  const Sym holder = write.base.kind() == Sym::Load ? write.base.operands()[0] : write.base;
  if (holder.kind() != Sym::Variable && holder.kind() != Sym::Input) return false;
  const VarDecl *variable = interpreter.names().rootOf(holder).variable;
  if (!variable ||
      (pointee && !variable->getType()->isPointerType() && standardName(variable->getType()) != "vector"))
    return false;
  // The destructor of a local object is a use that no name shows.
  if (!pointee && variable->needsDestruction(interpreter.program().context)) return false;
  if (directive.kind == Directive::Independent && readsOlderValues(interpreter.effects(), write))
    return false;
  std::map<const Directive *, bool> known{{&directive, true}};
  return interpreter.program().isConfined(
      variable, pointee, interpreter.callees(), [&](const Directive &other, const FunctionDecl *function) {
        const auto [answer, added] = known.try_emplace(&other);
        if (added)
          answer->second =
              directive.kind == Directive::Independent && isTemporaryOf(interpreter, other, function, write);
        return answer->second;
      });
}

} // namespace hpdlc
