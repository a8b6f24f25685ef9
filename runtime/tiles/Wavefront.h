// The sweeps of several time steps, skewed so that they can advance through the rows together.
#pragma once

#include "plan/Plan.h"
#include "tiles/Sweep.h"

namespace hpdl::tiles {

/// Iteration t of sweep m stands at position t + lag(m). No iteration stands before one that it depends on,
/// so any stretch of positions may run, sweep by sweep, once those below it have. All ranks have the same
/// one.
class Wavefront {
public:
  /// Returns why no lag can keep the sweep behind the earlier ones, or else nothing. It must outlive this
  /// object.
  Obstacle add(const Sweep &sweep);

  const std::vector<const Sweep *> &sweeps() const { return sweeps_; }
  Int lag(std::size_t sweep) const { return lags_[sweep]; }
  Int longestLag() const { return lags_.empty() ? 0 : std::ranges::max(lags_); }

  struct Size {
    /// Of all arrays together: one row of each, and all their rows.
    Int rowBytes = 0, bytes = 0;
    /// The most rows that one iteration reaches.
    Int reach = 0;
  };
  Size size() const;

private:
  std::vector<const Sweep *> sweeps_;
  std::vector<Int> lags_;
};

/// What one rank does for one wavefront.
struct Batch {
  /// By sweep: the iterations that it runs, and how many of them no other rank answers for.
  std::vector<Run> iterations;
  std::vector<Int> owned;
  Transfers before;
  std::vector<std::pair<Block, State>> changes;
};

/// Nothing if this rank's share is not a slab whose halo lies with the ranks next to it. Ranks may differ in
/// that, and must compare notes.
std::optional<Batch> planBatch(const Wavefront &wavefront, Ranks ranks, Store &store);

} // namespace hpdl::tiles
