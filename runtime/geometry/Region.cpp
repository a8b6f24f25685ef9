#include "geometry/Region.h"

#include <limits>
#include <numeric>
#include <utility>

namespace hpdl {
namespace {

/// Runs come as a few sorted stretches, one from each access. On those, std::sort is at its slowest.
void sortStretches(std::span<Run> runs) {
  if (std::ranges::is_sorted(runs, {}, &Run::begin)) return;
  const std::size_t half = runs.size() / 2;
  sortStretches(runs.first(half));
  sortStretches(runs.subspan(half));
  std::ranges::inplace_merge(runs, runs.begin() + static_cast<Int>(half), {}, &Run::begin);
}

} // namespace

struct Region::Motif {
  Int period;
  /// It is neither empty nor the whole period.
  Region region;
  /// How many bytes come before each segment, and then how many there are in all.
  std::vector<Int> before = {0};
};

Int Region::Segment::period() const { return motif ? motif->period : 1; }

Int Region::Segment::rank(Int offset) const {
  if (!motif) return offset;
  const Int copies = floorDiv(offset - origin, motif->period),
            rest = offset - origin - copies * motif->period;
  const std::vector<Segment> &inner = motif->region.segments_;
  const auto at = motif->region.skipTo(inner.begin(), rest);
  return copies * motif->before.back() + motif->before[at - inner.begin()] +
         (at == inner.end() ? 0 : at->count({at->hull.begin, rest}));
}

Int Region::Segment::select(Int number) const {
  if (!motif) return number;
  const std::vector<Int> &before = motif->before;
  const Int copies = floorDiv(number, before.back()), rest = number - copies * before.back();
  const auto index = std::ranges::upper_bound(before, rest) - before.begin() - 1;
  const Segment &inner = motif->region.segments_[index];
  return origin + copies * motif->period + inner.select(inner.rank(inner.hull.begin) + rest - before[index]);
}

template <class Visit> void Region::Segment::unroll(Run window, Visit visit) const {
  const Region &copy = motif->region;
  for (Int start = window.begin - floorMod(window.begin - origin, motif->period); start < window.end;
       start += motif->period)
    for (auto at = copy.skipTo(copy.segments_.begin(), window.begin - start);
         at != copy.segments_.end() && start + at->hull.begin < window.end; ++at)
      visit(
          Segment{Run{start + at->hull.begin, start + at->hull.end} & window, start + at->origin, at->motif});
}

bool Region::Segment::continuesInto(const Segment &neighbour) const {
  const Run added = neighbour.hull.begin >= hull.end ? Run{hull.end, neighbour.hull.end}
                                                     : Run{neighbour.hull.begin, hull.begin};
  const Int size = neighbour.count(neighbour.hull);
  if (count(added) != size || count(neighbour.hull) != size) return false;
  if (!neighbour.motif || (neighbour.motif == motif && (neighbour.origin - origin) % period() == 0))
    return true;
  Region unmatched;
  unmatched.addCombined(&neighbour, this, neighbour.hull, Operation::Difference);
  return unmatched.empty();
}

// It is usually the next one, and otherwise often far away.
Region::Cursor Region::skipTo(Cursor from, Int offset) const {
  for (int tries = 0; tries < 2; ++tries, ++from)
    if (from == segments_.end() || from->hull.end > offset) return from;
  return std::partition_point(from, segments_.end(),
                              [offset](const Segment &segment) { return segment.hull.end <= offset; });
}

/// Runs of one length at even distances become a pattern, so that a set that grows row by row stays short.
void Region::foldLastRuns() {
  constexpr std::size_t enough = 4;
  if (segments_.size() < enough) return;
  const std::span last = std::span(segments_).last(enough);
  const Int length = last[0].hull.size(), period = last[1].hull.begin - last[0].hull.begin;
  for (std::size_t k = 0; k < enough; ++k)
    if (last[k].motif || last[k].hull.size() != length ||
        (k > 0 && last[k].hull.begin - last[k - 1].hull.begin != period))
      return;
  const Run hull{last[0].hull.begin, last.back().hull.end};
  segments_.resize(segments_.size() - enough);
  push(repeated(Region(Run{0, length}), hull.begin, period, hull).segments_[0]);
}

void Region::push(Segment segment) {
  for (; !empty(); segments_.pop_back()) {
    Segment &last = segments_.back();
    if (last.motif ? last.continuesInto(segment) : !segment.motif && last.hull.end == segment.hull.begin) {
      last.hull.end = segment.hull.end;
      return;
    }
    if (!segment.motif || !segment.continuesInto(last)) break;
    segment.hull.begin = last.hull.begin;
  }
  segments_.push_back(std::move(segment));
  foldLastRuns();
}

void Region::add(const Segment &pattern, Run window) {
  if (window.empty()) return;
  if (!pattern.motif) return push({window});
  const Int first = pattern.rank(window.begin), end = pattern.rank(window.end);
  if (first == end) return;
  window = {pattern.select(first), pattern.select(end - 1) + 1};
  if (window.size() == end - first)
    push({window});
  else if (window.size() > 2 * pattern.period())
    push({window, pattern.origin, pattern.motif});
  else
    pattern.unroll(window, [&](const Segment &part) { add(part, part.hull); });
}

void Region::addCombined(const Segment *left, const Segment *right, Run window, Operation operation) {
  using enum Operation;
  if (window.empty()) return;
  if (left == nullptr || right == nullptr) {
    if (left != nullptr && operation != Intersection) add(*left, window);
    if (right != nullptr && operation == Union) add(*right, window);
    return;
  }
  if (!right->motif || (!left->motif && operation != Difference)) {
    if (operation == Union) push({window});
    if (operation == Intersection) add(right->motif ? *right : *left, window);
    return;
  }
  // The result repeats whenever both patterns do.
  const Int multiple = left->period() / std::gcd(left->period(), right->period());
  if (multiple <= (window.size() - 1) / 2 / right->period()) {
    const Int period = multiple * right->period();
    Region once;
    once.addCombined(left, right, {window.begin, window.begin + period}, operation);
    for (Segment &segment : repeated(once.shifted(-window.begin), window.begin, period, window).segments_)
      push(std::move(segment));
    return;
  }
  const Segment *&coarser = left->period() > right->period() ? left : right;
  const auto addWith = [&](const Segment *part, Int end) {
    coarser = part;
    addCombined(left, right, {window.begin, end}, operation);
    window.begin = end;
  };
  coarser->unroll(window, [&](const Segment &part) {
    addWith(nullptr, part.hull.begin);
    addWith(&part, part.hull.end);
  });
  addWith(nullptr, window.end);
}

Region Region::combined(const Region &other, Operation operation) const {
  constexpr Int never = std::numeric_limits<Int>::max();
  Region result;
  auto left = segments_.begin(), right = other.segments_.begin();
  for (Int at = -never; at != never;) {
    left = skipTo(left, at);
    right = other.skipTo(right, at);
    const Int leftFrom = left == segments_.end() ? never : std::max(at, left->hull.begin),
              rightFrom = right == other.segments_.end() ? never : std::max(at, right->hull.begin);
    const Int from = operation == Operation::Union          ? std::min(leftFrom, rightFrom)
                     : operation == Operation::Intersection ? std::max(leftFrom, rightFrom)
                                                            : leftFrom;
    if (from != at) {
      at = from;
      continue;
    }
    const bool inLeft = leftFrom == from, inRight = rightFrom == from;
    at = std::min(inLeft ? left->hull.end : leftFrom, inRight ? right->hull.end : rightFrom);
    result.addCombined(inLeft ? &*left : nullptr, inRight ? &*right : nullptr, {from, at}, operation);
    if (inLeft == inRight) continue;
    // Segments that nothing meets are copied as they are.
    Cursor &alone = inLeft ? left : right;
    if (result.empty() || result.segments_.back() != *alone) continue;
    const auto end = (inLeft ? *this : other).skipTo(++alone, inLeft ? rightFrom : leftFrom);
    result.segments_.insert(result.segments_.end(), alone, end);
    alone = end;
    at = result.hull().end;
  }
  return result;
}

Region Region::operator|(const Region &other) const {
  return empty() ? other : other.empty() ? *this : combined(other, Operation::Union);
}

Region Region::operator&(const Region &other) const { return combined(other, Operation::Intersection); }

Region Region::operator-(const Region &other) const {
  return (hull() & other.hull()).empty() ? *this : combined(other, Operation::Difference);
}

bool Region::operator==(const Region &other) const {
  return hull() == other.hull() &&
         (segments_ == other.segments_ || (bytes() == other.bytes() && covers(other)));
}

Region::Region(std::vector<Run> runs) {
  sortStretches(runs);
  Run open;
  for (const Run run : runs) {
    if (run.empty()) continue;
    if (run.begin > open.end) append(std::exchange(open, {}));
    open = open.joined(run);
  }
  append(open);
}

Region Region::repeated(Region motif, Int origin, Int period, Run window) {
  if (motif.empty()) return {};
  HPDL_ASSERT(motif.hull().begin >= 0 && motif.hull().end <= period);
  Motif made{period, std::move(motif)};
  for (const Segment &segment : made.region.segments_)
    made.before.push_back(made.before.back() + segment.count(segment.hull));
  if (made.before.back() == period) return Region(window);
  Region result;
  result.add({window, origin, std::make_shared<const Motif>(std::move(made))}, window);
  return result;
}

Region Region::unionOf(std::span<Region> regions) {
  if (regions.size() <= 1) return regions.empty() ? Region() : std::move(regions[0]);
  return unionOf(regions.first(regions.size() / 2)) | unionOf(regions.subspan(regions.size() / 2));
}

void Region::append(Run run) {
  if (run.empty()) return;
  if (!empty() && run.begin < hull().end) {
    const Segment &last = segments_.back();
    const Run common{run.begin, last.hull.end};
    if (run.begin < last.hull.begin || last.count(common) < common.size()) {
      *this |= Region(run);
      return;
    }
    run.begin = common.end;
  }
  add({}, run);
}

void Region::forEachRun(const std::function<void(Run)> &visit, Int grain) const {
  Run open;
  const auto walk = [&](const auto &self, const Segment &segment) -> void {
    if (segment.period() > grain)
      return segment.unroll(segment.hull, [&](const Segment &part) { self(self, part); });
    const Run run{segment.select(segment.rank(segment.hull.begin)),
                  segment.select(segment.rank(segment.hull.end) - 1) + 1};
    if (!open.empty() && run.begin - open.end >= grain) visit(std::exchange(open, {}));
    open = open.joined(run);
  };
  for (const Segment &segment : segments_) walk(walk, segment);
  if (!open.empty()) visit(open);
}

std::vector<Run> Region::runs(Int grain) const {
  std::vector<Run> all;
  forEachRun([&](Run run) { all.push_back(run); }, grain);
  return all;
}

Run Region::runAround(Int byte) const {
  const auto at = skipTo(segments_.begin(), byte);
  if (at == segments_.end() || !at->hull.holds(byte)) return {};
  if (!at->motif) return at->hull;
  const Int start = byte - floorMod(byte - at->origin, at->period());
  const Run inner = at->motif->region.runAround(byte - start);
  return Run{start + inner.begin, start + inner.end} & at->hull;
}

Int Region::bytes() const {
  Int total = 0;
  for (const Segment &segment : segments_) total += segment.count(segment.hull);
  return total;
}

bool Region::overlaps(Run run) const {
  const auto at = skipTo(segments_.begin(), run.begin);
  return at != segments_.end() && at->count(at->hull & run) > 0;
}

Region Region::shifted(Int by) const {
  Region moved = *this;
  for (Segment &segment : moved.segments_) {
    segment.hull = {segment.hull.begin + by, segment.hull.end + by};
    if (segment.motif) segment.origin += by;
  }
  return moved;
}

} // namespace hpdl
