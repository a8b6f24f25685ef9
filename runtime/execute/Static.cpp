// Each rank runs the chunks that the plan gives it, in order, once its data has arrived.
#include "execute/SharedLoop.h"

namespace hpdl {
namespace {

class Static final : public SharedLoop {
public:
  static bool applies(Launch & /*launch*/) { return true; }
  explicit Static(Launch &launch) : SharedLoop(launch) {}
  std::string describe() const override { return "static, within " + describeIterations(); }

private:
  bool advance(Chunk &chunk) override { return cached_.plan.schedule->advance(comm_.rank(), chunk); }
};

} // namespace

constinit const Strategy staticStrategy = strategyOf<Static>();

} // namespace hpdl
