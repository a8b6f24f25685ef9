#include "sites/Steering.h"

namespace hpdlc {

std::vector<Sym> cellsThatSteer(const Access &write) {
  std::vector<Sym> values = write.path, loads;
  values.push_back(write.address());
  if (write.stored && !write.address().has(Sym::Distinct)) values.push_back(*write.stored);
  for (const Sym value : values)
    value.forEachAtom([&](Sym atom) {
      if (atom.kind() == Sym::Load && atom.invariant()) loads.push_back(atom);
    });
  return loads;
}

const Access *findSteeredByAlias(const Interpreter &interpreter, llvm::ArrayRef<Access> accesses,
                                 const std::vector<Role> &roles, const std::vector<Role> &changes) {
  const auto isOutOfReach = [&](Sym base) {
    const clang::VarDecl *variable = interpreter.names().variableAt(base);
    return variable && !interpreter.program().escapes(variable);
  };
  const auto mayChange = [&](Sym load) {
    const Sym base = load.operands()[0];
    return !load.type().isPointer() && !isOutOfReach(base) && llvm::any_of(changes, [&](const Role &change) {
      const Sym other = change.access.base;
      return change.access.altersLoads() && !isOutOfReach(other) &&
             (base.kind() != Sym::Variable || other.kind() != Sym::Variable);
    });
  };
  for (const Role &role : roles) {
    if (role.kind == Role::Scratch ? role.always : role.access.rule != ir::Rule::Flag) continue;
    // A role may have lost the conditions of its writes. A temporary may get any value, and any iterations
    // may raise a flag.
    for (const Access &write : accesses) {
      if (write.kind == Access::Read || write.base != role.access.base) continue;
      Access steered = write;
      if (role.kind == Role::Scratch)
        steered.stored.reset();
      else
        steered.path.clear();
      if (llvm::any_of(cellsThatSteer(steered), mayChange)) return &write;
    }
  }
  return nullptr;
}

} // namespace hpdlc
