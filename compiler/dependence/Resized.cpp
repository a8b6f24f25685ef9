#include "dependence/Resized.h"

#include <llvm/ADT/STLExtras.h>

namespace hpdlc {
namespace {

bool holds(const Access &container, Sym address) {
  const auto into = (address - container.address()).constant();
  return into && *into >= 0 && *into < container.width;
}

bool isLoadFrom(const Access &container, Sym atom) {
  return atom.kind() == Sym::Load && holds(container, atom.operands()[0] + atom.operands()[1]);
}

bool startsAfresh(const Access &container, const std::vector<Access> &accesses) {
  for (const Access &access : accesses) {
    if (!holds(container, access.address()) && !isLoadFrom(container, access.base)) continue;
    if (access.resize) return access.path.empty() && access.resize->kind == Resize::Replaces;
    // Each function that resizes is also taken to read.
    if (access.source != container.source) break;
  }
  return false;
}

} // namespace

std::vector<Resized> takeContainers(std::vector<Access> &accesses) {
  std::vector<Resized> all;
  for (const Access &access : accesses)
    if (access.resize &&
        llvm::none_of(all, [&](const Resized &one) { return holds(one.access, access.address()); }))
      all.push_back({access, {}, startsAfresh(access, accesses)});

  for (Resized &one : all)
    std::erase_if(accesses, [&](const Access &access) {
      const bool uses =
          access.resize ? holds(one.access, access.address()) : isLoadFrom(one.access, access.base);
      if (uses) one.uses.emplace_back(one.access).path = access.path;
      return uses;
    });
  const auto forget = [&](Sym atom) {
    if (llvm::none_of(all, [&](const Resized &one) { return isLoadFrom(one.access, atom); })) return atom;
    return atom.base() != 0 ? Sym::unknownPointer() : Sym::unknown(atom);
  };
  const auto blur = [&](Access &access) {
    access.offset = access.offset.rewrite(forget);
    for (Sym &condition : access.path) condition = condition.rewrite(forget);
  };
  if (!all.empty()) llvm::for_each(accesses, blur);
  for (Resized &one : all) llvm::for_each(one.uses, blur);
  return all;
}

std::optional<Access> pointerReadOf(const Access &access) {
  if (access.base.kind() != Sym::Load) return std::nullopt;
  Access read;
  read.base = access.base.operands()[0];
  read.offset = access.base.operands()[1];
  read.path = access.path;
  read.source = access.source;
  return read;
}

} // namespace hpdlc
