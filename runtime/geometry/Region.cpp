#include "geometry/Region.h"

#include <span>

namespace hpdl {
namespace {

using Cursor = std::vector<Run>::const_iterator;

/// The first run that ends after `x`. It is usually the next one, and otherwise often far away.
Cursor skipTo(Cursor from, Cursor end, Int x) {
  for (int tries = 0; tries < 2; ++tries, ++from)
    if (from == end || from->end > x) return from;
  return std::partition_point(from, end, [x](Run run) { return run.end <= x; });
}

/// Runs come as a few sorted stretches, one from each access. On those, std::sort is at its slowest.
void sortStretches(std::span<Run> runs) {
  if (std::ranges::is_sorted(runs, {}, &Run::begin)) return;
  const std::size_t half = runs.size() / 2;
  sortStretches(runs.first(half));
  sortStretches(runs.subspan(half));
  std::ranges::inplace_merge(runs, runs.begin() + static_cast<Int>(half), {}, &Run::begin);
}

} // namespace

Region::Region(std::vector<Run> runs) {
  sortStretches(runs);
  for (Run run : runs) append(run);
}

void Region::append(Run run) {
  if (run.empty()) return;
  if (runs_.empty() || run.begin > runs_.back().end) return runs_.push_back(run);
  HPDL_ASSERT(run.begin >= runs_.back().begin);
  runs_.back().end = std::max(runs_.back().end, run.end);
}

Int Region::bytes() const {
  Int total = 0;
  for (Run run : runs_) total += run.size();
  return total;
}

bool Region::overlaps(Run run) const {
  const auto at = skipTo(runs_.begin(), runs_.end(), run.begin);
  return at != runs_.end() && !(*at & run).empty();
}

Region Region::shifted(Int by) const {
  Region moved = *this;
  for (Run &run : moved.runs_) run = {run.begin + by, run.end + by};
  return moved;
}

std::uint64_t Region::hash() const {
  std::uint64_t hash = runs_.size();
  for (Run run : runs_) hash = mixHash(hash, run.begin, run.end);
  return hash;
}

Region Region::operator|(const Region &other) const {
  Region result;
  auto a = runs_.begin(), b = other.runs_.begin();
  while (a != runs_.end() || b != other.runs_.end())
    result.append(b == other.runs_.end() || (a != runs_.end() && a->begin < b->begin) ? *a++ : *b++);
  return result;
}

Region Region::operator&(const Region &other) const {
  if (other.runs_.size() < runs_.size()) return other & *this;
  Region result;
  auto from = other.runs_.begin();
  for (Run run : runs_) {
    from = skipTo(from, other.runs_.end(), run.begin);
    for (auto at = from; at != other.runs_.end() && at->begin < run.end; ++at) result.append(run & *at);
  }
  return result;
}

Region Region::operator-(const Region &other) const {
  Region result;
  auto from = other.runs_.begin();
  for (Run run : runs_) {
    from = skipTo(from, other.runs_.end(), run.begin);
    for (auto at = from; at != other.runs_.end() && at->begin < run.end; ++at) {
      result.append({run.begin, at->begin});
      run.begin = at->end;
    }
    result.append(run);
  }
  return result;
}

} // namespace hpdl
