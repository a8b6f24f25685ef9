// Carries out a plan's merges on this rank's memory.
#pragma once

#include "plan/Plan.h"
#include "plan/Snapshot.h"

namespace hpdl {

/// Changes travel as the XOR of the new bytes and the twin, so bytes that nobody changed are never replaced,
/// even where they differ between ranks.
class Merger {
public:
  /// Makes the twins. Call it once the data has been fetched, or later with a snapshot of that moment.
  Merger(const std::vector<Merge> &merges, int rank, const Snapshot *earlier = nullptr);

  /// After the iterations. Where much may have changed, the ranks first tell each other roughly what has. The
  /// transfers name buffers of this object.
  Transfers announce();
  /// After those transfers.
  Transfers pack();
  /// After the transfers. Returns whether two ranks have changed one element, each from its old value.
  bool apply();
  /// Whether an extreme met zeros of both signs, or a NaN. The values do not show which came last.
  bool hasTied() const { return tied_; }
  /// After `apply`. The fewest writes that explain the changes here, or some number above what one iteration
  /// makes.
  Int countWrites(const Scatter &scatter) const;

private:
  struct Twin {
    std::vector<Run> runs;
    Buffer bytes;
  };
  /// Calls `visit` with each run of `part` and the twin's copy of it.
  template <class Visit> static void walk(const Twin &twin, const Region &part, Visit visit);

  std::vector<std::byte> findChanges(std::size_t merge, const Region &region) const;
  /// Cuts the merges down to what has been announced.
  void narrow();
  const std::vector<Merge> &merges() const { return narrowed_.empty() ? planned_ : narrowed_; }

  const std::vector<Merge> &planned_;
  std::vector<Merge> narrowed_;
  int rank_;
  std::vector<Twin> twins_;
  /// By merge, then by peer: a byte for each stretch of a region, which is not 0 if the stretch has changed.
  std::map<std::pair<std::size_t, int>, std::vector<std::byte>> told_, heard_;
  std::map<int, Buffer> outgoing_, incoming_;
  bool tied_ = false;
};

} // namespace hpdl
