// The sweeps of several time steps, skewed so that they can advance through the rows together.
#pragma once

#include "tiles/Sweep.h"

#include <deque>

namespace hpdl::tiles {

/// Iteration t of sweep m stands at position t + lag(m). No iteration stands before one that it depends on
/// through steady bands, so any stretch of positions may run, sweep by sweep, once those below it have. The
/// same holds for the iterations of the next collapsed loop, which stand at *columns*. All ranks have the
/// same one.
class Wavefront {
public:
  /// A sweep may come several times. Those that are no loops are left out.
  Wavefront(std::span<const Sweep *const> recorded, Grids &grids);

  /// Why these sweeps cannot be a batch. The rest is then meaningless.
  Reason objection() const { return objection_; }
  const std::vector<const Sweep *> &sweeps() const { return sweeps_; }
  /// Each once, with the replicated code.
  const std::deque<Sweep> &distinct() const { return distinct_; }
  Int lag(std::size_t sweep) const { return lags_[sweep]; }
  Int longestLag() const { return lags_.empty() ? 0 : std::ranges::max(lags_); }
  Int columnLag(std::size_t sweep) const { return columnLags_[sweep]; }
  Int longestColumnLag() const { return lags_.empty() ? 0 : std::ranges::max(columnLags_); }
  /// By all the sweeps together.
  const Region &written(int grid) const { return written_[grid]; }
  /// Whether the band meets one that writes.
  bool isWritten(const Band &band) const { return hullsWritten_[band.grid].overlaps(band.hull); }

  struct Size {
    /// Of all arrays together: one row of each, and all their rows.
    Int rowBytes = 0, bytes = 0;
    /// The most rows that one iteration reaches.
    Int reach = 0;
    /// The fewest iterations of any sweep's second loop.
    Int columns = noHigh;
  };
  const Size &size() const { return size_; }

private:
  bool moveIntoTables(Grids &grids);
  bool isSparse(const Grids &grids) const;
  void settleStrides();
  void measure(const Grids &grids);

  Reason objection_ = Reason::None;
  std::deque<Sweep> distinct_;
  std::vector<const Sweep *> sweeps_;
  std::vector<Int> lags_, columnLags_;
  std::vector<Region> written_, hullsWritten_;
  Size size_;
};

} // namespace hpdl::tiles
