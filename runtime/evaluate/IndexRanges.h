// What the ranks have told each other of an index array, such as `col` in `x[col[k]]`, or of a table of rows.
#pragma once

#include "evaluate/Memory.h"
#include "geometry/Values.h"

#include <map>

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
  /// A column that holds this one, and that loops over much the same entries have in common.
  Column rounded() const;
  bool operator==(const Column &) const = default;
};

/// What one rank has found in some neighbouring entries.
struct Finding {
  Run entries = {};
  /// They hold all the values. There are several, since a table of periodic neighbours points to both ends of
  /// its array, and the elements of one material lie in patches.
  std::array<Run, 4> values = {Run{noLow, noHigh}};
  /// The values go from the first to the last by even steps.
  bool steady = false;
  Int first = 0, last = 0;
  /// Divides the difference of any two values. It is looked for only where they may be pointers.
  Int lattice = 1;
};

/// Reads these entries from this rank's memory.
Finding scanEntries(const Column &column, Run entries);

class IndexRanges {
public:
  /// There is a finding for each entry.
  IndexRanges(const Column &column, std::vector<Finding> findings);

  const Column &column() const { return column_; }
  /// How much each value exceeds the one before, if that is always the same.
  std::optional<Int> step() const { return step_; }
  /// Holds all that lies at these offsets from `origin`, which is an offset in the allocation.
  Values at(Int origin, const Values &offsets) const;

  /// Takes the findings of a later scan, if it would then give the same answers as it has given so far.
  bool renew(const IndexRanges &later);

  /// Each rank has scanned a part. If those are pointers, they mean the same to the other ranks.
  bool hasCommonPointers = true;
  /// Every rank has all the entries, so it can look at those where a finding reaches too far.
  bool isEverywhere = false;
  /// The table has been seen to change. Its ranges are then rounded, so that small changes keep the plans.
  bool changes = false;

private:
  /// For runs of entries.
  const Values &valuesOf(const std::vector<Run> &some) const;
  Int holderOf(Int entry) const;

  Column column_;
  /// In order.
  std::vector<Finding> findings_;
  std::optional<Int> step_;
  Int lattice_ = 0;
  mutable std::map<std::vector<Run>, Values> known_;
  mutable bool knowsAllAnswers_ = true;
};

/// The smallest column with all of these offsets from `origin` that lie in the block.
std::optional<Column> columnAt(const Block &block, Type type, Int origin, const Values &offsets);

} // namespace hpdl
