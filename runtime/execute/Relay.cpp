// Runs a plain loop in its serial order: each rank waits for the variables, runs its block, and hands them
// on.
#include "execute/SharedLoop.h"

namespace hpdl {
namespace {

class Relay final : public SharedLoop {
public:
  static bool applies(Launch &launch) { return launch.plan().plan.relay.has_value(); }
  explicit Relay(Launch &launch) : SharedLoop(launch) {}
  std::string describe() const override { return "relay, " + describeIterations(); }

private:
  bool advance(Chunk &chunk) override {
    const RelayPlan &plan = *cached_.plan.relay;
    if (chunk[0].empty())
      observe::tell(&observe::Observer::received, statement_.site(), arrays_.exchange(plan.in).run());
    if (cached_.plan.schedule->advance(comm_.rank(), chunk)) return true;
    arrays_.exchange(plan.out).run();
    return false;
  }
};

} // namespace

constinit const Strategy relayStrategy = strategyOf<Relay>();

} // namespace hpdl
