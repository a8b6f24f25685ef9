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

  /// After the iterations. The transfers name buffers of this object.
  Transfers pack();
  /// After the transfers. Returns whether two ranks have changed one element, each from its old value.
  bool apply();
  /// Whether an extreme met zeros of both signs, or a NaN. The values do not show which came last.
  bool hasTied() const { return tied_; }

private:
  struct Twin {
    std::vector<Run> runs;
    std::vector<std::byte> bytes;
  };
  /// Calls `visit` with each run of `part` and the twin's copy of it.
  template <class Visit> static void walk(const Twin &twin, const Region &part, Visit visit);

  const std::vector<Merge> &merges_;
  int rank_;
  std::vector<Twin> twins_;
  std::map<int, std::vector<std::byte>> outgoing_, incoming_;
  bool tied_ = false;
};

} // namespace hpdl
