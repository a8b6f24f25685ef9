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

/// Whether two spellings of the value would be seen to be the same.
bool isFollowed(Sym value) {
  bool followed = true;
  value.forEachAtom([&](Sym atom) { followed &= atom.kind() != Sym::Unknown; });
  return followed;
}

/// Whether the read's conditions may hold only if this one does, as far as their forms show.
bool mayImply(const Access &read, Sym condition) {
  return condition.kind() == Sym::Runs || condition.invariant() || !isFollowed(condition) ||
         read.offset.has(Sym::Uncertain) || llvm::any_of(read.path, [&](Sym other) {
           return !isFollowed(other) ||
                  other.mentions(condition.is(Fn::Not) ? condition.operands()[0] : condition);
         });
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
           (isVague && ((readIsGuarded && mayImply(read, condition)) || hasAlternatives));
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

/// The range, if the access goes through one stretch with a constant stride; and that stride in bytes.
std::optional<std::pair<Sym, std::int64_t>> stretchOf(const Access &access) {
  const Sym offset = withoutWraps(access.offset);
  for (const Sym::Term &term : offset.terms())
    if (const Sym range = term.factors.size() == 1 ? term.factors[0] : Sym(0);
        range.kind() == Sym::Range && range.operands()[2].constant() && isFollowed(range) &&
        (offset - range * term.coefficient).invariant())
      return std::pair{range, std::abs(term.coefficient * *range.operands()[2].constant())};
  return std::nullopt;
}

/// As in `for (j = 0; j < length[i]; j++) w[j] = ...`, where the read has no length that goes with that one.
bool mayStopShort(const Access &write, const Access &read) {
  const auto varies = [](Sym value) { return value.has(Sym::Iterated | Sym::Uncertain); };
  const auto isGuard = [&](Sym condition) { return condition.kind() != Sym::Runs && varies(condition); };
  if (!dependsOnIndex(write.offset)) return false;
  if (!varies(read.offset))
    return llvm::none_of(read.path, varies) && endOf(read, true) != endOf(write, false);
  if (!stretchOf(write) || !stretchOf(read) || llvm::any_of(read.path, isGuard)) return false;
  bool isRelated = false;
  endOf(write, true).forEachAtom([&](Sym atom) {
    isRelated |= (atom.kind() == Sym::Load || endOf(write, true).coefficientOf(atom) != 0) && varies(atom) &&
                 withoutWraps(read.offset).mentions(atom);
  });
  return varies(endOf(write, true)) && !isRelated;
}

/// Whether the two are seen to have no byte in common.
bool areApart(const Access &a, const Access &b) {
  if (endOf(a, true).gapTo(endOf(b, false)) >= a.width || endOf(b, true).gapTo(endOf(a, false)) >= b.width)
    return true;
  const auto first = stretchOf(a), second = stretchOf(b);
  const auto gap = endOf(a, false).gapTo(endOf(b, false));
  if (!first || !second || !gap || first->second != second->second) return false;
  const std::int64_t phase = (*gap % first->second + first->second) % first->second;
  return phase >= a.width && phase + b.width <= first->second;
}

/// Whether the read may reach a part that only a later write sets. It does if it goes through that part, and
/// may if it is at one place that cannot be compared with anything.
bool seesLaterWrite(const Access &read, const Writes &setters, const Access &write) {
  if (llvm::any_of(setters, [&](const Access *setter) { return !areApart(*setter, write); })) return false;
  const Sym start = endOf(write, false);
  if (const auto stretch = stretchOf(read))
    return stretch->second == read.width && endOf(read, false).gapTo(start) >= 0 &&
           start.gapTo(endOf(read, true)) >= 0;
  return read.offset.invariant() && !read.isCell() && stretchOf(write) &&
         llvm::none_of(setters, [&](const Access *setter) {
           return endOf(*setter, false).gapTo(read.offset) || endOf(*setter, true).gapTo(read.offset);
         });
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
    const auto isSeen = [&](const Access *write) { return seesLaterWrite(read, setters, *write); };
    if (setters.empty()
            ? !earlier.empty() || !isFed()
            : !later.empty() && (reachesBeyond(read, setters) || llvm::any_of(later, isSeen)) && !isFed())
      return true;
  }
  return false;
}

bool maySkipWrites(llvm::ArrayRef<Access> all, Sym base) {
  const auto own = llvm::make_filter_range(all, [&](const Access &one) { return one.base == base; });
  return llvm::any_of(own, [&](const Access &read) {
    const auto isSwitch = [&](Sym condition) {
      return condition.kind() != Sym::Runs && condition.invariant() &&
             !llvm::is_contained(read.path, condition);
    };
    std::set<std::vector<Sym>> switches;
    for (const Access &write : own)
      if (write.kind == Access::Write && write.mayOverlap(read)) {
        std::vector<Sym> conditions;
        llvm::copy_if(write.path, std::back_inserter(conditions), isSwitch);
        switches.insert(std::move(conditions));
      }
    // Several may be the arms of one choice.
    return read.kind != Access::Write && switches.size() == 1 && !switches.begin()->empty();
  });
}

} // namespace hpdlc
