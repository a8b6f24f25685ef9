#include "sites/LoopContainers.h"

#include "dependence/Hints.h"
#include "program/Linkage.h"

using namespace clang;

namespace hpdlc {

std::optional<Refusal> LoopContainers::take(Scope &scope, const Directive &directive,
                                            const Interpreter &interpreter, Effects &effects,
                                            const Clauses &clauses, const std::vector<Iterations> &loops) {

  std::vector<Resized> all = takeContainers(effects.accesses);
  std::vector<Access> others;
  others.reserve(all.size() + effects.accesses.size());
  for (const Resized &one : all) others.push_back(one.access);
  for (const Access &access : effects.accesses)
    if (const auto read = pointerReadOf(access)) others.push_back(*read);

  const FootprintBuilder builder(interpreter, effects.accesses, scope.pinned);
  for (Resized &one : all) {
    const Access &access = one.access;
    for (const Access &other : others)
      for (const Iterations &loop : loops)
        if (const auto apart = certainDistance(access, other, loop);
            apart && std::abs(*apart) == 1 && loop.count.constant().value_or(2) > 1)
          return Refusal{
              {Reason::ContainerDependence, loop.index.name(), *apart > 0 ? "an earlier" : "a later"},
              other.source,
              access.source};

    const Sym address = access.address();
    const bool temporary =
        address.invariant() && (one.setFirst || llvm::any_of(clauses.privates, [&](const Access &named) {
                                  return named.address() == address;
                                }));
    const bool own = (address.has(Sym::Distinct) && !isUnbounded(access.offset)) ||
                     llvm::all_of(one.uses, [&](const Access &use) { return isPinned(use, loops[0]); });
    if (access.isCell()) hints_[address] = suggestPrivate(interpreter, directive, access);
    if ((!temporary && !own) || !builder.canName(access.base)) {
      // Its accesses are gone, so something must be left to stop the loop.
      effects.obstacles.push_back({Obstacle::Resizes,
                                   access.source,
                                   {Reason::MayReallocate, access.resize->function},
                                   address,
                                   access.resize->kind});
      continue;
    }
    std::erase_if(effects.obstacles, [&](const Obstacle &found) {
      return found.kind == Obstacle::Resizes && found.address == address;
    });
    travelling_.emplace_back(std::move(one), temporary);
  }
  return std::nullopt;
}

void LoopContainers::describe(Scope &scope, FootprintBuilder &builder) const {
  for (const auto &[one, temporary] : travelling_) {
    builder.addContainer(one, temporary);
    if (&scope.program.linkage.unitOf(one.access.source) == &scope.program)
      scope.remark(one.access.source->getExprLoc(), "every rank gets the new contents of this " +
                                                        std::string(ir::nameOf(*one.access.resize->verb)));
  }
}

} // namespace hpdlc
