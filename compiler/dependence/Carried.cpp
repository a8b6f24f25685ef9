#include "dependence/Carried.h"

#include "dependence/Condense.h"
#include "dependence/Overlap.h"

#include <llvm/ADT/STLExtras.h>

namespace hpdlc {
namespace {

using Writes = std::vector<const Access *>;

/// A range that starts at 0, or a choice between constants, is not Distinct itself.
bool dependsOnIndex(Sym value) {
  bool found = false;
  value.forEachAtom([&](Sym atom) { found |= atom.has(Sym::Distinct); });
  return found;
}

/// Whether some iterations get past it and others do not. A short inner loop still sets a part of an array.
bool picksIterations(Sym condition, bool isCell) {
  if (condition.kind() == Sym::Runs) return isCell && dependsOnIndex(condition.operands()[0]);
  return dependsOnIndex(condition);
}

/// Whether the iterations that make the read seem to have made the write, or one of its alternatives. A
/// condition that is the same for all iterations matters only if something else sets the place, `later`.
bool accompanies(const Access &write, const Access &read, const Writes &earlier, const Writes &later) {
  const bool hasAlternatives = llvm::any_of(earlier, [&](const Access *other) {
    return other->path != write.path && other->offset == write.offset;
  });
  const bool readIsGuarded =
      read.offset.has(Sym::Uncertain) || llvm::any_of(read.path, [&](Sym condition) {
        return (condition.kind() != Sym::Runs || picksIterations(condition, write.isCell())) &&
               !llvm::is_contained(write.path, condition);
      });
  return llvm::all_of(write.path, [&](Sym condition) {
    const auto isOtherArm = [&](const Access *other) {
      return llvm::is_contained(other->path, negation(condition));
    };
    const bool isSwitch = condition.kind() != Sym::Runs && condition.invariant() && !later.empty();
    const bool isVague = isSwitch || condition.has(Sym::Uncertain) || condition.kind() == Sym::Runs;
    return !(isSwitch || picksIterations(condition, write.isCell())) ||
           llvm::is_contained(read.path, condition) || llvm::any_of(earlier, isOtherArm) ||
           (isVague && (readIsGuarded || hasAlternatives));
  });
}

/// As in `w[i % 2]`, where each iteration sets another part.
bool movesWithIteration(const Access &write) {
  return withoutWraps(write.offset)
      .rewrite([](Sym atom) { return atom.kind() == Sym::Range ? Sym(0) : atom; })
      .has(Sym::Distinct);
}

/// The offset of its first or its last element. A stride of unknown sign counts as positive.
Sym endOf(const Access &access, bool last) {
  const Sym offset = withoutWraps(access.offset);
  return offset.rewrite([&](Sym atom) {
    if (atom.kind() != Sym::Range) return atom;
    const bool rises = (offset.coefficientOf(atom) * atom.operands()[2]).constant().value_or(1) >= 0;
    return atom.operands()[last == rises];
  });
}

/// As in `for (j = 0; j < length[i]; j++) w[j] = ...`, where the read does not depend on that length.
bool mayStopShort(const Access &write, const Access &read) {
  const auto varies = [](Sym value) { return value.has(Sym::Iterated | Sym::Uncertain); };
  return dependsOnIndex(write.offset) && !varies(read.offset) && llvm::none_of(read.path, varies) &&
         endOf(read, true) != endOf(write, false);
}

bool reachesBeyond(const Access &read, const Writes &writes) {
  if (read.offset.has(Sym::Uncertain) ||
      llvm::any_of(writes, [](const Access *write) { return write->offset.has(Sym::Uncertain); }))
    return false;
  return llvm::any_of(std::array{false, true}, [&](bool last) {
    const Sym end = endOf(read, last);
    bool isCompared = false;
    for (const Access *write : writes) {
      const auto gap = endOf(*write, last).gapTo(end);
      if (gap ? (last ? *gap + read.width <= write->width : *gap >= 0) : !write->isCell()) return false;
      isCompared |= gap || last;
    }
    return isCompared;
  });
}

/// Whether an earlier round of an inner loop makes the write where a later one reads.
bool feeds(const Access &write, const Access &read) {
  const Sym offset = withoutWraps(read.offset), gap = withoutWraps(write.offset) - offset;
  bool found = false;
  offset.forEachAtom([&](Sym atom) {
    if (atom.kind() != Sym::Range || offset.coefficientOf(atom) == 0) return;
    const auto rounds = quotient(gap, offset.coefficientOf(atom) * atom.operands()[2]);
    found |= rounds && rounds->constant().value_or(0) > 0;
  });
  return found;
}

/// As in `if (j > 0) use(previous)`, which leaves out the first round of an inner loop.
bool skipsRounds(const Access &read) {
  return llvm::any_of(read.path, [](Sym condition) {
    return condition.kind() != Sym::Runs &&
           (condition.has(Sym::Uncertain) ? !dependsOnIndex(condition) : condition.has(Sym::Inner));
  });
}

} // namespace

bool mayCarryValues(llvm::ArrayRef<Access> all, Sym base) {
  std::vector<Access> accesses;
  llvm::copy_if(all, std::back_inserter(accesses), [&](const Access &one) { return one.base == base; });
  dropRepetitions(accesses);
  for (const Access &read : accesses) {
    if (read.kind == Access::Write || read.written == Written::Yes || read.declared || skipsRounds(read))
      continue;
    Writes earlier, later, setters;
    for (const Access &write : accesses)
      if (write.kind != Access::Read && write.mayOverlap(read) &&
          (&write >= &read || write.kind == Access::Write))
        (&write < &read ? earlier : later).push_back(&write);
    if (earlier.empty() && later.empty()) continue;
    llvm::copy_if(earlier, std::back_inserter(setters), [&](const Access *write) {
      return accompanies(*write, read, earlier, later) && !mayStopShort(*write, read) &&
             (!movesWithIteration(*write) || write->offset == read.offset || haveSameEnds(*write, read));
    });
    const auto isFed = [&] {
      return llvm::any_of(later, [&](const Access *write) { return feeds(*write, read); });
    };
    if (setters.empty() ? !earlier.empty() || !isFed()
                        : !later.empty() && reachesBeyond(read, setters) && !isFed())
      return true;
  }
  return false;
}

} // namespace hpdlc
