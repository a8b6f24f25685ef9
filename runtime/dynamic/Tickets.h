// Hands out the chunks of a dynamic loop, in rising order, to whichever rank is free.
#pragma once

#include "geometry/Region.h"

namespace hpdl {

/// For one run of one loop. Rank r starts with chunk r, without asking.
class Tickets {
public:
  Tickets(Int iterations, Int chunk);

  /// This rank's next iterations; empty when none are left.
  Run take();
  /// Collective. The iterations that each rank took.
  std::vector<Region> finish();

private:
  Int iterations_, chunk_;
  Region taken_;
  /// An iteration may end the program while this rank waits for a ticket.
  bool asking_ = false;
};

} // namespace hpdl
