// Relates a rank's clock to rank 0's.
#pragma once

#include "profile/Trace.h"

namespace hpdl::observe {

struct ClockOffset {
  Time local;
  /// What rank 0's clock was ahead by then.
  Time lead;
};

/// Collective. Each rank measures against its parent in the tree.
ClockOffset measureClock(const TraceHost &host);

} // namespace hpdl::observe
