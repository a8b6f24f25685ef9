// What the ranks have told each other of an index array, such as `col` in `x[col[k]]`.
#pragma once

#include "evaluate/Memory.h"
#include "geometry/Values.h"

namespace hpdl {

/// `count` integers of one allocation, `stride` bytes apart.
struct Column {
  Block block;
  Type type;
  Int first, stride, count;

  Int offsetOf(Int entry) const { return first + entry * stride; }
  /// The entries that begin in these bytes.
  Run entriesIn(Run bytes) const {
    return Run{ceilDiv(bytes.begin - first, stride), ceilDiv(bytes.end - first, stride)} & Run{0, count};
  }
  bool operator==(const Column &) const = default;
};

/// The extremes of each stretch of a column.
struct IndexRanges {
  /// Negative values stand apart, since they usually mean "no entry". The others lie in two runs, since a
  /// table of periodic neighbours points to both ends of its array.
  struct Extremes {
    Run negative, lower, upper;

    static Extremes unknown() { return {{noLow, 0}, {0, noHigh}, {}}; }
    void join(const Extremes &more);
  };

  Column column;
  Int entriesPerStretch;
  std::vector<Extremes> stretches;

  /// Holds all that lies at these offsets from `origin`, which is an offset in the allocation.
  Values at(Int origin, const Values &offsets) const;
};

/// The smallest column with all of these offsets from `origin` that lie in the block.
std::optional<Column> columnAt(const Block &block, Type type, Int origin, const Values &offsets);
/// Reads these entries from this rank's memory.
IndexRanges::Extremes extremesOf(const Column &column, Run entries);

} // namespace hpdl
