#include "evaluate/IndexRanges.h"

#include "evaluate/Scalar.h"
#include "geometry/Pattern.h"

#include <bit>
#include <numeric>

namespace hpdl {
namespace {

using Unsigned = std::uint64_t;

/// Differences of values below this size, and their small multiples, do not overflow.
constexpr Int tame = Int{1} << 57;

/// Sorts the runs, and joins those that lie closest until no more than `most` are left.
void thinOut(std::vector<Run> &runs, std::size_t most) {
  std::erase_if(runs, [](Run run) { return run.empty(); });
  std::ranges::sort(runs);
  const auto gapBetween = [](Run left, Run right) {
    return right.begin <= left.end ? 0 : static_cast<Unsigned>(right.begin) - static_cast<Unsigned>(left.end);
  };
  const auto joinWithin = [&](Unsigned distance) {
    std::size_t kept = 0;
    for (const Run run : runs)
      if (kept > 0 && gapBetween(runs[kept - 1], run) <= distance)
        runs[kept - 1] = runs[kept - 1].joined(run);
      else
        runs[kept++] = run;
    runs.resize(kept);
  };
  joinWithin(0);
  if (runs.size() <= most) return;
  std::vector<Unsigned> gaps;
  for (std::size_t k = 1; k < runs.size(); ++k) gaps.push_back(gapBetween(runs[k - 1], runs[k]));
  const auto widestClosed = gaps.end() - static_cast<Int>(most);
  std::ranges::nth_element(gaps, widestClosed);
  joinWithin(*widestClosed);
}

template <class T> Finding scanAs(const Column &column, Run entries) {
  const auto valueOf = [start = column.block.start + column.first, stride = column.stride](Int entry) {
    return static_cast<Int>(loadAs<T>(bytesAt(start + entry * stride)));
  };
  Finding finding{entries};
  Int low = noHigh, high = noLow;
  for (Int entry = entries.begin; entry < entries.end; ++entry) {
    low = std::min(low, valueOf(entry));
    high = std::max(high, valueOf(entry));
  }
  if (low < -tame || high > tame) return finding;

  finding.first = valueOf(entries.begin);
  finding.last = valueOf(entries.end - 1);
  const Int step = (finding.last - finding.first) / std::max<Int>(entries.size() - 1, 1);
  finding.steady = true;
  for (Int k = 1; k < entries.size() && finding.steady; ++k)
    finding.steady = valueOf(entries.begin + k) == finding.first + k * step;

  if constexpr (sizeof(T) == sizeof(Address)) {
    finding.lattice = finding.steady ? std::abs(step) : 0;
    for (Int entry = entries.begin; entry < entries.end && !finding.steady && finding.lattice != 1; ++entry)
      if (const Int apart = valueOf(entry) - low; finding.lattice == 0 || apart % finding.lattice != 0)
        finding.lattice = std::gcd(finding.lattice, apart);
  }

  constexpr int bucketBits = 4;
  const int shift = std::max<int>(std::bit_width<Unsigned>(high - low), bucketBits) - bucketBits;
  std::vector<Run> buckets(1U << bucketBits, {noHigh, noLow});
  for (Int entry = entries.begin; entry < entries.end; ++entry) {
    const Int value = valueOf(entry);
    Run &bucket = buckets[(value - low) >> shift];
    if (value < bucket.begin) bucket.begin = value;
    if (value >= bucket.end) bucket.end = value + 1;
  }
  thinOut(buckets, finding.values.size());
  finding.values = {};
  std::ranges::copy(buckets, finding.values.begin());
  return finding;
}

/// Other integers may be leftovers that the program never reads, and differ between ranks.
bool holdsIndices(const Finding &finding) {
  constexpr Int largest = Int{1} << 30;
  return std::ranges::all_of(
      finding.values, [](Run run) { return run.empty() || (run.begin > -largest && run.end < largest); });
}

std::optional<Int> stepOf(const std::vector<Finding> &findings, Int count) {
  const Int first = findings.front().first,
            step = (findings.back().last - first) / std::max<Int>(count - 1, 1);
  const bool steady = std::ranges::all_of(findings, [&](const Finding &finding) {
    return finding.steady && finding.first == first + finding.entries.begin * step &&
           finding.last == first + (finding.entries.end - 1) * step;
  });
  return steady ? std::optional(step) : std::nullopt;
}

} // namespace

Column Column::rounded() const {
  const auto size = static_cast<Int>(std::bit_ceil<Unsigned>(count));
  const Int skipped = first / stride, begin = skipped / size * size;
  const Int room = (block.size - sizeOf(type) - first % stride) / stride + 1;
  return {block, type, offsetOf(begin - skipped), stride,
          std::min(ceilDiv(skipped + count, size) * size, room) - begin};
}

std::optional<Column> columnAt(const Block &block, Type type, Int origin, const Values &offsets) {
  constexpr Int far = Int{1} << 56;
  if (offsets.empty()) return std::nullopt;
  const Int stride = std::clamp(offsets.lattice(), Int{1}, far), anchor = offsets.boxes[0].base;
  Int first = std::max<Int>(origin + std::clamp(offsets.low(), -far, far), 0);
  first += floorMod(floorMod(anchor, stride) + origin - first, stride);
  const Int last = std::min(origin + std::clamp(offsets.high(), -far, far), block.size - sizeOf(type));
  if (last < first) return std::nullopt;
  return Column{block, type, first, stride, (last - first) / stride + 1};
}

Finding scanEntries(const Column &column, Run entries) {
  return withType(column.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(Int)) return scanAs<T>(column, entries);
    return Finding{entries};
  });
}

IndexRanges::IndexRanges(const Column &column, std::vector<Finding> findings)
    : column_(column), findings_(std::move(findings)) {
  std::ranges::sort(findings_, {}, &Finding::entries);
  HPDL_ASSERT(!findings_.empty() && findings_.back().entries.end == column.count);
  step_ = stepOf(findings_, column.count);
  for (const Finding &finding : findings_)
    lattice_ = std::gcd(lattice_, std::gcd(finding.lattice, finding.first - findings_[0].first));
}

Int IndexRanges::holderOf(Int entry) const {
  return std::ranges::upper_bound(findings_, entry, {}, [](const Finding &one) { return one.entries.end; }) -
         findings_.begin();
}

const Values &IndexRanges::valuesOf(const std::vector<Run> &some) const {
  // Sums of values have a box for each pair, and very many boxes become one.
  constexpr std::size_t mostRuns = 48, mostKnown = 256;
  if (const auto at = known_.find(some); at != known_.end()) return at->second;
  if (known_.size() == mostKnown) {
    known_.clear();
    knowsAllAnswers_ = false;
  }
  std::vector<Run> runs;
  for (const Run run : some)
    for (Int k = holderOf(run.begin); k <= holderOf(run.end - 1); ++k) {
      const Finding &whole = findings_[k];
      const Run part = run & whole.entries;
      const bool looks = part != whole.entries && holdsIndices(whole);
      std::ranges::copy((looks ? scanEntries(column_, part) : whole).values, std::back_inserter(runs));
    }
  constexpr Int grain = 8;
  for (Run &run : runs)
    if (changes && lattice_ == 1 && !run.empty() && run.begin > noLow && run.end < noHigh)
      run = {std::max(floorDiv(run.begin, grain) * grain, std::min<Int>(run.begin, 0)),
             ceilDiv(run.end, grain) * grain};
  thinOut(runs, mostRuns);
  Values values{{}, false};
  for (const Run run : runs)
    values.unite(
        Values::between(run.begin, run.end == noHigh ? noHigh : run.end - 1, lattice_, findings_[0].first));
  return known_[some] = std::move(values);
}

bool IndexRanges::renew(const IndexRanges &later) {
  const auto isSame = [](const Box &a, const Box &b) { return a.low() == b.low() && a.high() == b.high(); };
  if (!knowsAllAnswers_ || step_ || later.step_ || lattice_ != 1 || later.lattice_ != 1 ||
      hasCommonPointers != later.hasCommonPointers || !changes ||
      !std::ranges::equal(findings_, later.findings_, {}, &Finding::entries, &Finding::entries))
    return false;
  for (const auto &[some, values] : known_)
    if (!std::ranges::equal(values.boxes, later.valuesOf(some).boxes, isSame)) return false;
  findings_ = later.findings_;
  return true;
}

Values IndexRanges::at(Int origin, const Values &offsets) const {
  const auto part = columnAt(column_.block, column_.type, origin, offsets);
  if (!part) return {};
  const Int last = part->offsetOf(part->count - 1);
  if (part->first < column_.first || last > column_.offsetOf(column_.count - 1) ||
      (part->first - column_.first) % column_.stride != 0 ||
      (part->count > 1 && part->stride % column_.stride != 0))
    return Values::unknown();

  if (step_ && offsets.low() >= part->first - origin && offsets.high() <= last - origin) {
    using namespace values;
    const Values entries =
        divide(add(offsets, Values::of(origin - column_.first)), Values::of(column_.stride));
    return add(multiply(entries, Values::of(*step_)), Values::of(findings_[0].first));
  }
  std::vector<Run> some;
  const Int grain = column_.stride * ceilDiv(column_.count, std::ssize(findings_));
  for (const Run run : Pattern(offsets, origin, 1, column_.block.size, true).region().runs(grain))
    if (const Run entries = column_.entriesIn(run); !entries.empty()) some.push_back(entries);
  // Exact ends keep the ranks' parts of a mesh apart. They cost a scan of two stretches for each run.
  constexpr std::size_t few = 8;
  if (!isEverywhere || changes || some.size() > few)
    for (Run &run : some)
      run = findings_[holderOf(run.begin)].entries.joined(findings_[holderOf(run.end - 1)].entries);
  return valuesOf(Region(std::move(some)).runs());
}

} // namespace hpdl
