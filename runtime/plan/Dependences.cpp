#include "plan/Dependences.h"

namespace hpdl {
namespace {

/// Holds `slope * x` for each x of the run.
Run scaled(Run run, Int slope) {
  const Int first = slope * run.begin, last = slope * (run.end - 1);
  return {std::min(first, last), std::max(first, last) + 1};
}

/// The x for which `slope * x` lies in the run. The slope is not 0.
Run divided(Run run, Int slope) {
  if (slope < 0) return divided({1 - run.end, 1 - run.begin}, -slope);
  return {ceilDiv(run.begin, slope), floorDiv(run.end - 1, slope) + 1};
}

/// At one level, two accesses meet only at those distances d for which `slopes . d - shift` is in `gaps`.
struct Condition {
  Slopes slopes;
  Int shift;
  Region gaps;

  /// Those of the distances in rows that may meet it, with any of the distances in columns.
  Run rowsAmong(const Tile &distances) const {
    if (gaps.empty() || slopes[0] == 0) return gaps.empty() ? Run{} : distances[0];
    const Run across = scaled(distances[1], slopes[1]), hull = gaps.hull();
    return distances[0] &
           divided({hull.begin + shift - (across.end - 1), hull.end + shift - across.begin}, slopes[0]);
  }

  Run columnsAmong(Int rows, Run columns) const {
    if (columns.empty()) return {};
    const Int start = slopes[0] * rows - shift;
    const Run across = scaled(columns, slopes[1]);
    const Run met = (gaps & Region(Run{start + across.begin, start + across.end})).hull();
    if (met.empty() || slopes[1] == 0) return met.empty() ? Run{} : columns;
    return columns & divided({met.begin - start, met.end - start}, slopes[1]);
  }
};

bool mayOverlap(const Values &a, Int widthOfA, const Values &b, Int widthOfB) {
  constexpr Int far = Int{1} << 48;
  const Run common{std::max({a.low(), b.low(), -far}),
                   std::min(std::min(a.high(), far) + widthOfA, std::min(b.high(), far) + widthOfB)};
  return regionWithin(a, widthOfA, common).overlaps(regionWithin(b, widthOfB, common));
}

/// A distance is the iteration of `other` less that of `write`.
Condition conditionAt(std::size_t level, const AffineAccess &write, const AffineAccess &other,
                      const Tile &distances) {
  const Affine &written = write.levels[level], &touched = other.levels[level];
  const Int writtenWidth = write.widthAt(level), touchedWidth = other.widthAt(level);
  // Along a loop in which an access has one iteration, any slope describes it exactly.
  Slopes slopes = written.slopes;
  for (int loop = 0; loop < 2; ++loop)
    if (write.tile[loop].size() == 1) slopes[loop] = touched.slopes[loop];
  if (written.slopes != touched.slopes &&
      !mayOverlap(written.over(write.tile), writtenWidth, touched.over(other.tile), touchedWidth))
    return {slopes, 0, {}};

  const Values gaps = values::subtract(written.withSlopes(slopes, write.tile).rest,
                                       touched.withSlopes(slopes, other.tile).rest);
  const Run down = scaled(distances[0], slopes[0]), across = scaled(distances[1], slopes[1]);
  const Run window{down.begin + across.begin, down.end + across.end - 1};
  return {slopes, window.begin,
          regionWithin(values::subtract(gaps, Values::of(touchedWidth - 1)), writtenWidth + touchedWidth - 1,
                       window)};
}

void addPair(const AffineAccess &write, const AffineAccess &other, Dependences &found) {
  Tile distances;
  for (int loop = 0; loop < 2; ++loop)
    distances[loop] = {other.tile[loop].begin - (write.tile[loop].end - 1),
                       other.tile[loop].end - write.tile[loop].begin};
  std::vector<Condition> conditions;
  for (std::size_t level = 0; level < write.levels.size() && !distances[0].empty(); ++level)
    distances[0] = conditions.emplace_back(conditionAt(level, write, other, distances)).rowsAmong(distances);

  for (Int rows = distances[0].begin; rows < distances[0].end; ++rows) {
    Run columns = distances[1];
    for (const Condition &condition : conditions) columns = condition.columnsAmong(rows, columns);
    if (columns.empty()) continue;
    if (rows == 0) {
      if (other.access->perRow) found.spoiltRead = other.access;
      continue;
    }
    found.rows = std::max(found.rows, std::abs(rows));
    found.rewrites |= other.access->verb == Verb::Write;
    if (const Int skew = ceilDiv(rows > 0 ? -columns.begin : columns.end - 1, std::abs(rows));
        skew > found.skew)
      std::tie(found.skew, found.steepest) = std::pair(skew, other.access);
  }
}

} // namespace

Dependences findDependences(std::span<const AffineAccess> accesses) {
  Dependences found;
  for (const AffineAccess &write : accesses)
    for (const AffineAccess &other : write.access->verb == Verb::Write ? accesses : accesses.first(0))
      if (write.sharesSpaceWith(other)) addPair(write, other, found);
  return found;
}

} // namespace hpdl
