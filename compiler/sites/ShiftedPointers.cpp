#include "sites/ShiftedPointers.h"

#include "dependence/Distances.h"
#include "effects/LoadedPointers.h"
#include "effects/Models.h"

using namespace clang;

namespace hpdlc {
namespace {

constexpr Shifts anyShifts{true, true};

Shifts operator|(Shifts a, Shifts b) { return {a.variables || b.variables, a.blocks || b.blocks}; }

Shifts shiftsOfPointer(const Interpreter &interpreter, Sym pointer, Sym offset) {
  // References and `this` are not followed. They lead to an object, unless a subscript may leave that.
  const Shifts ofObject = isUnbounded(offset) ? anyShifts : Shifts();
  const Names &names = interpreter.names();
  const auto heldIn = [&](const ValueDecl *holder, QualType type) {
    return shiftsOf(interpreter.program().linkage, interpreter.models(), holder, type);
  };
  if (pointer.kind() == Sym::Input) {
    const Root &root = names.rootOf(pointer);
    if (root.variable && root.variable->getType()->isPointerType()) return heldIn(root.variable, {});
    return root.argument.loopValue == FootprintArgument::None ? ofObject : anyShifts;
  }
  if (const VarDecl *named = names.variableAt(pointer); named && named->getType()->isReferenceType())
    return ofObject;
  // A variable lies in itself, and the arrays of a transform are those of its plan.
  if (pointer.kind() != Sym::Load) return {};
  const VarDecl *variable = names.variableAt(pointer.operands()[0]);
  if (variable && variable->getType()->isPointerType()) return heldIn(variable, {});

  // Models load the pointers of containers as `void *`, which says nothing.
  std::optional<Shifts> found;
  for (const auto &[field, type] : LoadedPointers::of(interpreter.program())[pointer]) {
    if (field && field->getType()->isPointerType()) return heldIn(field, {});
    if (type->isReferenceType()) return ofObject;
    if (type->isPointerType() && !type->isVoidPointerType())
      found = found.value_or(Shifts()) | heldIn(nullptr, type);
  }
  return found.value_or(anyShifts);
}

} // namespace

Shifts shiftsOn(const Interpreter &interpreter, Sym address) {
  Shifts shifts;
  const auto add = [&](Sym pointer, Sym offset) {
    if (!offset.invariant()) shifts = shifts | shiftsOfPointer(interpreter, pointer, offset);
  };
  add(address.base(), address.offset());
  address.forEachAtom([&](Sym atom) {
    if (atom.kind() == Sym::Load) add(atom.operands()[0], atom.operands()[1]);
  });
  return shifts;
}

} // namespace hpdlc
