// The order in which a batch goes through the positions of its wavefront.
#pragma once

#include "tiles/Batch.h"

namespace hpdl::tiles {

struct Shape {
  /// The positions of one pass.
  Int height = 1;
  /// For arrays on the disk, and otherwise 0: the positions whose rows are in memory together, and how many
  /// sweeps go through those together, since their rows fit in the cache.
  Int window = 0;
  std::size_t group = 0;
  /// If the cache holds too few whole rows, and otherwise 0: the columns that go through all positions
  /// together.
  Int strip = 0;
};

/// Window by window, in each of those group by group, for each group strip by strip, and in each strip slice
/// by slice. A sweep depends only on earlier sweeps, at positions and columns no higher than its own, so that
/// order is as good as slices alone.
class Passes {
public:
  Passes(Batch &batch, Shape shape);

  bool areOver() const { return slice_.empty(); }
  void next();
  /// The iterations of its two outermost loops that this sweep runs in this pass.
  Run columnsOf(std::size_t sweep) const {
    const Batch::Part &part = batch_.parts()[sweep];
    return Run{0, part.sweep->counts[1]} & Run{strip_.begin - part.columnLag, strip_.end - part.columnLag};
  }
  Run rowsOf(std::size_t sweep) const {
    const Batch::Part &part = batch_.parts()[sweep];
    return sweep - firstSweep_ < group_ ? part.tiled & Run{slice_.begin - part.lag, slice_.end - part.lag}
                                        : Run{};
  }

private:
  Run windowFrom(Int begin) const { return {begin, std::min(begin + windowSize_, end_)}; }
  void enterWindow(Int begin);

  Batch &batch_;
  Int height_, windowSize_, end_ = 0, columns_ = 0;
  bool usesDisk_;
  std::size_t group_, firstSweep_ = 0;
  Run window_, strip_, slice_;
  /// The addresses of this window, and of the next.
  Region present_, coming_;
};

} // namespace hpdl::tiles
