// Nobody has said of an `unvouched` write that other iterations keep away from it, so the addresses have to
// show that.
#pragma once

#include "plan/Uses.h"

#include <set>

namespace hpdl {

struct PlanBuilder;

class Unvouched {
public:
  Unvouched(Evaluator &evaluator, const Uses &uses, const Counts &counts);

  /// A write that another iteration may meet, or null if the iterations can run in any order.
  const Access *suspect() const { return suspect_; }
  /// Refuses the plan unless iterations meet only within a rank, which then has to run its own in order.
  void checkRanks(PlanBuilder &builder) const;

private:
  bool covers(const Access &access) const {
    return access.verb != Verb::Read && (access.unvouched || coversAll_);
  }
  void examine(const std::vector<const Use *> &uses, const Use &write);

  const Footprint &footprint_;
  bool coversAll_;
  const Access *suspect_ = nullptr;
  /// One that may be met in a way that no schedule avoids.
  const Access *hopeless_ = nullptr;
  std::set<int> blocks_;
};

} // namespace hpdl
