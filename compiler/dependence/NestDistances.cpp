#include "dependence/NestDistances.h"

#include <llvm/ADT/STLExtras.h>

namespace hpdlc {
namespace {

bool isRow(Sym base) { return base.kind() == Sym::Load && base.has(Sym::Iterated); }

Sym rootOf(Sym base) { return isRow(base) ? rootOf(base.operands()[0]) : base; }

/// The value away from the edges at which it is clamped or wraps round.
Sym straightened(Sym value) {
  return withoutWraps(value).rewrite([](Sym atom) {
    const std::vector<Sym> &parts = atom.operands();
    if (!atom.has(Sym::Distinct) || atom.has(Sym::Uncertain)) return atom;
    if (atom.is(Fn::Mod) || atom.is(Fn::Umod)) return parts[0];
    if (atom.is(Fn::Min) || atom.is(Fn::Max)) return parts[parts[0].has(Sym::Distinct) ? 0 : 1];
    if (atom.is(Fn::Select)) return parts[parts[1].has(Sym::Distinct) ? 1 : 2];
    return atom;
  });
}

/// The offset of the element, and then that in each table of rows on the way back to the root.
std::vector<Sym> levelsOf(const Access &access) {
  std::vector<Sym> levels{straightened(access.offset)};
  for (Sym base = access.base; isRow(base); base = base.operands()[0])
    levels.push_back(straightened(base.operands()[1]));
  return levels;
}

/// How each level moves with the index. Nothing if the address depends on it, but does not move steadily.
std::optional<std::vector<Sym>> slopesOf(const Access &access, Sym index) {
  std::vector<Sym> slopes;
  for (const Sym level : levelsOf(access)) {
    if (isUnbounded(level) || !level.coefficientOf(index).invariant()) return std::nullopt;
    slopes.push_back(level.coefficientOf(index));
  }
  if (llvm::all_of(slopes, [](Sym slope) { return slope == 0; }) && access.address().mentions(index))
    return std::nullopt;
  return slopes;
}

} // namespace

bool mayShareElements(const Access &a, const Access &b) {
  if (a.base == b.base) return a.mayOverlap(b);
  return rootOf(a.base) == rootOf(b.base) && (!a.field || !b.field || a.field == b.field);
}

bool haveBoundedDistance(const Access &write, const Access &other, const std::vector<Iterations> &loops) {
  return llvm::all_of(loops, [&](const Iterations &loop) {
    const auto written = slopesOf(write, loop.index), touched = slopesOf(other, loop.index);
    return written && touched &&
           (*written == *touched || !write.address().mentions(loop.index) ||
            !other.address().mentions(loop.index));
  });
}

std::optional<std::vector<std::int64_t>> distanceBetween(const Access &write, const Access &other,
                                                         const std::vector<Iterations> &loops) {
  constexpr std::int64_t furthest = 8, choices = 2 * furthest + 1;
  const std::vector<Sym> written = levelsOf(write), touched = levelsOf(other);
  if (written.size() != touched.size()) return std::nullopt;
  std::optional<std::vector<std::int64_t>> best;
  // The bytes by which the other access misses the write, and then the length of the distance.
  std::pair<std::int64_t, std::int64_t> least{written[0].has(Sym::Inner) ? INT64_MAX : write.width, 0};
  for (std::int64_t choice = 0; choice < (loops.size() > 1 ? choices * choices : choices); choice++) {
    std::vector<std::int64_t> distance{choice % choices - furthest, choice / choices - furthest};
    distance.resize(loops.size());
    std::pair<std::int64_t, std::int64_t> miss{0, std::abs(distance[0]) + std::abs(distance.back())};
    for (std::size_t level = 0; level < written.size() && miss < least; level++) {
      Sym gap = touched[level] - written[level];
      for (const auto &[loop, steps] : llvm::zip(loops, distance))
        gap = gap + written[level].coefficientOf(loop.index) * loop.step * steps;
      if (!gap.constant() || (level > 0 && gap != 0))
        miss.first = INT64_MAX;
      else if (level == 0)
        miss.first = std::abs(*gap.constant());
    }
    if (miss < least) std::tie(best, least) = std::pair(distance, miss);
  }
  return best;
}

} // namespace hpdlc
