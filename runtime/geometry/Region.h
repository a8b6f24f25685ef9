// Sets of byte offsets within one allocation.
#pragma once

#include "base/Failure.h"
#include "base/Hash.h"
#include "base/Ir.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace hpdl {

using ir::Int;

constexpr Int floorDiv(Int a, Int positive) { return a / positive - (a % positive < 0 ? 1 : 0); }
constexpr Int ceilDiv(Int a, Int positive) { return a / positive + (a % positive > 0 ? 1 : 0); }
constexpr Int floorMod(Int a, Int positive) { return a % positive + (a % positive < 0 ? positive : 0); }

/// begin <= x < end
struct Run {
  Int begin = 0, end = 0;

  bool empty() const { return begin >= end; }
  Int size() const { return empty() ? 0 : end - begin; }
  bool holds(Int x) const { return begin <= x && x < end; }
  Run operator&(Run other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  /// The shortest run that holds both.
  Run joined(Run other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  auto operator<=>(const Run &) const = default;
};

/// A set keeps its strides: a column, or every second point of a cube, is a few numbers, and costs no more
/// to combine with another set than a single run does.
///
/// Equal sets may be stored differently, also on different ranks. Only weight() shows that.
class Region {
public:
  Region() = default;
  explicit Region(Run run) { append(run); }
  /// The runs may overlap, and come in any order.
  explicit Region(std::vector<Run> runs);
  /// `motif`, which lies in [0, period), at `origin` plus every multiple of `period`, cut to `window`.
  static Region repeated(Region motif, Int origin, Int period, Run window);
  /// Spoils the regions.
  static Region unionOf(std::span<Region> regions);

  /// Quick if the runs come in order.
  void append(Run run);

  /// In order, and as long as they can be. Gaps that are shorter than `grain` count as part of a run.
  void forEachRun(const std::function<void(Run)> &visit, Int grain = 1) const;
  std::vector<Run> runs(Int grain = 1) const;
  /// Some of its bytes that lie side by side and include this one; none if it lacks that.
  Run runAround(Int byte) const;

  bool empty() const { return segments_.empty(); }
  Int bytes() const;
  Run hull() const { return empty() ? Run{} : Run{segments_.front().hull.begin, segments_.back().hull.end}; }
  bool overlaps(Run run) const;
  bool overlaps(const Region &other) const { return !(*this & other).empty(); }
  bool covers(const Region &other) const { return (other - *this).empty(); }
  std::uint64_t hash() const { return mixHash(bytes(), hull().begin, hull().end); }
  /// Roughly the memory that it takes, in runs.
  std::size_t weight() const { return segments_.size(); }
  Region shifted(Int by) const;

  Region operator|(const Region &other) const;
  Region operator&(const Region &other) const;
  Region operator-(const Region &other) const;
  Region &operator|=(const Region &other) { return other.empty() ? *this : *this = *this | other; }
  Region &operator-=(const Region &other) { return other.empty() ? *this : *this = *this - other; }
  bool operator==(const Region &other) const;

private:
  struct Motif;
  enum class Operation { Union, Intersection, Difference };

  /// The bytes of an endless pattern that lie in `hull`, whose first and last are among them. Without a
  /// motif, the pattern is every byte. With one, the hull is longer than two periods.
  struct Segment {
    Run hull;
    Int origin = 0;
    std::shared_ptr<const Motif> motif = nullptr;

    // These are about the pattern, whatever the hull.
    Int period() const;
    /// Numbers its bytes consecutively: the number of the first one at or after `offset`.
    Int rank(Int offset) const;
    /// The byte that has this number.
    Int select(Int number) const;
    Int count(Run run) const { return run.empty() ? 0 : rank(run.end) - rank(run.begin); }
    /// Visits the segments of each copy of the motif, with their hulls cut to the window.
    template <class Visit> void unroll(Run window, Visit visit) const;
    /// Whether it would take in just the neighbour's bytes, if its hull grew over them.
    bool continuesInto(const Segment &neighbour) const;

    bool operator==(const Segment &) const = default;
  };
  using Cursor = std::vector<Segment>::const_iterator;

  /// The first segment, from this one on, that ends after `offset`.
  Cursor skipTo(Cursor from, Int offset) const;
  Region combined(const Region &other, Operation operation) const;

  // These add bytes that lie after all that it has.
  void push(Segment segment);
  void add(const Segment &pattern, Run window);
  /// Null stands for no bytes.
  void addCombined(const Segment *left, const Segment *right, Run window, Operation operation);
  void foldLastRuns();

  /// Their hulls are in order and do not overlap.
  std::vector<Segment> segments_;
};

} // namespace hpdl
