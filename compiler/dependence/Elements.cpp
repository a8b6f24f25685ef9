#include "dependence/Elements.h"

#include "dependence/Overlap.h"

namespace hpdlc {
namespace {

/// Subscripts that are spelled twice, and not followed exactly, may be equal although no gap shows it.
bool mayBePickedAlike(const Access &read, const Access &write) {
  if (read.base == write.base)
    return read.offset.has(Sym::Uncertain) && !read.offset.gapTo(write.offset) && read.mayOverlap(write);
  Sym first = read.base, second = write.base;
  while (first != second && first.kind() == Sym::Load && second.kind() == Sym::Load)
    std::tie(first, second) = std::pair(first.operands()[0], second.operands()[0]);
  return first == second && read.base.has(Sym::Uncertain) && write.base.has(Sym::Uncertain);
}

/// As in `if (seen[k] != i) seen[k] = i`, or a flag that is raised: the old value decides nothing that lasts.
bool isMark(const Access &write) {
  if (!write.stored || write.stored->has(Sym::Uncertain)) return false;
  return write.stored->invariant() || llvm::any_of(write.path, [&](Sym condition) {
           return condition.is(Fn::Not) && condition.operands()[0].is(Fn::Eq) &&
                  llvm::any_of(condition.operands()[0].operands(),
                               [&](Sym side) { return withoutWraps(side) == withoutWraps(*write.stored); });
         });
}

bool isCommonRead(const Access *read) {
  return !read->declared && !read->address().has(Sym::Distinct) && !read->isCell();
}

/// Whether a condition that both are under holds in one iteration only.
bool inOneIteration(Access first, const Access &second, const std::vector<Iterations> &loops) {
  std::erase_if(first.path, [&](Sym condition) { return !llvm::is_contained(second.path, condition); });
  return llvm::any_of(loops, [&](const Iterations &loop) { return isPinned(first, loop); });
}

} // namespace

bool isOwnElement(const Access &write, const Neighbours &near, const std::vector<Iterations> &loops) {
  if (llvm::any_of(loops, [&](const Iterations &loop) { return isPinned(write, loop); }))
    return !write.isCell() || llvm::none_of(near.writes, [&](const Access *other) {
      return other->isCell() && !inOneIteration(write, *other, loops);
    });
  const Sym address = write.address();
  // A section that is the same for all iterations, and that they read at places of their own choosing, is a
  // work array.
  if (write.declared && !address.has(Sym::Distinct) && llvm::any_of(near.reads, isCommonRead)) return false;
  if (!address.has(Sym::Distinct | Sym::Uncertain)) return write.declared && !write.isCell();
  // A histogram that each iteration first clears is a temporary, whatever picks its bins.
  const bool cleared = llvm::any_of(near.writes, [&](const Access *other) {
    const bool clears = other->offset.has(Sym::Inner)
                            ? !other->offset.has(Sym::Iterated | Sym::Uncertain)
                            : other->isCell() && other->type.isNone() && !other->partial;
    return clears && llvm::none_of(loops, [&](const Iterations &loop) { return isPinned(*other, loop); });
  });
  if (cleared && write.base.invariant() && !write.declared) return false;
  // So are a few buffers that take turns, and one that each iteration fills from another start.
  constexpr std::int64_t fewBuffers = 16;
  bool alternates = false;
  const bool lastWins = write.kind == Access::Write && isUnconditional(write) && !write.partial &&
                        !(write.stored && write.stored->invariant());
  address.forEachAtom([&](Sym atom) {
    if (!(atom.is(Fn::Mod) || atom.is(Fn::Umod) || atom.is(Fn::Band)) || !atom.has(Sym::Distinct) ||
        (near.reads.empty() && (!lastWins || atom.has(Sym::Inner) || !loops[0].count.constant())))
      return;
    const auto modulus = atom.operands()[1].constant();
    const bool repeats = atom.has(Sym::Inner) ||
                         (modulus && !atom.has(Sym::Uncertain) &&
                          *modulus + atom.is(Fn::Band) < loops[0].count.constant().value_or(fewBuffers + 1));
    alternates |= repeats &&
                  !address.rewrite([&](Sym part) { return part == atom ? Sym(0) : part; }).has(Sym::Distinct);
  });
  if (address.has(Sym::Distinct)) return !alternates;
  return write.declared || (near.reads.empty() && !llvm::any_of(near.writes, [](const Access *other) {
                              return !other->address().has(Sym::Uncertain);
                            }));
}

bool buildsOnOldValue(const Access &write, const Neighbours &near) {
  const Access *first = *llvm::find_if(near.all, [&](const Access *other) {
    const auto gap = write.offset.gapTo(other->offset);
    return other == &write || (gap && *gap < write.width && -*gap < other->width);
  });
  return first->kind != Access::Write && first->written < Written::Usually;
}

bool mayBeReduction(const Access &write, const Neighbours &near, llvm::ArrayRef<const Access *> pickedReads,
                    const std::vector<Iterations> &loops) {
  const Sym offset = withoutWraps(write.offset);
  const bool moves = llvm::any_of(loops, [&](const Iterations &loop) {
    return offset.coefficientOf(loop.index) != 0 || isPinned(write, loop);
  });
  const auto mayReadIt = [&](const Access *read) { return read < &write && mayBePickedAlike(*read, write); };
  return !moves && !hasOwnRow(write, loops) && !isMark(write) &&
         (llvm::any_of(pickedReads, mayReadIt) ||
          (near.all[0]->kind != Access::Write && buildsOnOldValue(write, near)));
}

bool mayMeetInPlace(const Access &write, const Neighbours &near, llvm::ArrayRef<Access> accesses,
                    const std::vector<Iterations> &loops) {
  if (!buildsOnOldValue(write, near) || write.isCell() || isMark(write)) return false;
  const auto mayAlias = [&](const Access &other) {
    return other.kind != Access::Read && other.base != write.base && !other.isCell() &&
           (other.base.kind() != Sym::Variable || write.base.kind() != Sym::Variable);
  };
  return !staysApart(write, loops) || llvm::any_of(accesses, mayAlias);
}

bool mayStayInOnePlace(const Access &write, const std::vector<Iterations> &loops) {
  bool moves = llvm::any_of(loops, [&](const Iterations &loop) { return isPinned(write, loop); });
  write.address().forEachAtom([&](Sym atom) { moves |= atom.has(Sym::Distinct); });
  return !moves && !isMark(write);
}

} // namespace hpdlc
