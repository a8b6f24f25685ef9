// The loops that the runtime has had to run serially, or for which whole arrays have travelled.
#pragma once

#include "coherence/Statement.h"

namespace hpdl {

class Fallbacks {
public:
  /// Counts a run of the statement. Returns what has kept it from being shared so often that this run is not
  /// worth a plan, or null. That is the same on every rank.
  const Obstacle *expect(const Statement &statement);
  /// A run has begun: serially if there is an obstacle, and with this plan, if any. Returns the counter for
  /// the nanoseconds that it loses, or null if it is no fallback.
  Int *record(const Statement &statement, const CachedPlan *cached, const Obstacle &obstacle);
  /// The one that has cost this rank most, if they have taken a good part of so many nanoseconds. Otherwise
  /// it is empty.
  std::string note(Int run) const;

private:
  struct Fallback {
    Int time = 0;
    std::string cause;
    /// What its last plan met, its runs since the first such plan, and the run at which it is planned again.
    Obstacle obstacle;
    Int runs = 0, nextPlan = 0;
  };

  std::map<const Statement *, Fallback> all_;
};

} // namespace hpdl
