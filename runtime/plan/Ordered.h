// What the plan of an `ordered` loop has beyond that of an `independent` one. docs/internals/ordered.md
// explains it.
#pragma once

#include "plan/Moves.h"

#include <array>

namespace hpdl {

/// Iterations of the outer loop, the rows, by iterations of the loop inside it, the columns.
using Tile = std::array<Run, 2>;

/// Each rank has a block of rows, and runs it one strip of columns at a time. The strips are the stages.
struct PipelinePlan {
  /// One message.
  struct Handover {
    /// It is sent after this stage, and received before it. Those of stage noHigh follow the loop.
    Int stage;
    Transfers transfers;

    bool incoming() const { return !transfers.receives.empty(); }
  };

  /// Of this rank.
  Run rows;
  Int columns = 1;
  /// A stage has `width` columns, which start `skew` columns earlier in each row than in the row before.
  Int width = 1, skew = 0;
  /// In an order that is the same on all ranks, so that a rank may wait for each in turn.
  std::vector<Handover> handovers;

  Run stagesOf(Run some) const {
    if (some.empty()) return {};
    return {skew * some.begin / width, (columns - 1 + skew * (some.end - 1)) / width + 1};
  }
  Run columnsOf(Int stage, Int row) const {
    return Run{stage * width - skew * row, (stage + 1) * width - skew * row} & Run{0, columns};
  }
  /// Those that have columns in the stage.
  Run rowsOf(Int stage) const {
    if (skew == 0) return {0, noHigh};
    return {floorDiv(stage * width - columns, skew) + 1, ceilDiv((stage + 1) * width, skew)};
  }
};

/// Each rank runs its iterations twice: once to see what they add to each total, and then in earnest.
struct ScanPlan {
  /// An array in which each value of a total has a slot.
  struct Slots {
    Block block;
    /// The offset of the slot for the value that the total starts with.
    Int first, width;
  };
  struct Total {
    /// Before iteration t, it is at `start + t * stride`.
    Address start;
    Int stride, width;
    std::vector<Slots> slots;
  };

  std::vector<Total> totals;
  /// The addresses that this rank's first run may change.
  Region tried;
};

/// The ranks run their iterations one after another, and hand on the variables that the loop changes.
struct RelayPlan {
  /// From the rank before this one, and to the one after it.
  Transfers in, out;
};

} // namespace hpdl
