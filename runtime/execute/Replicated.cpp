// A plain loop that gains nothing from being shared: every rank fetches what it touches, and runs all of it.
#include "execute/Program.h"

namespace hpdl {
namespace {

class Replicated final : public Executor {
public:
  static bool applies(Launch &launch) {
    if (launch.statement == nullptr || launch.statement->footprint().kind != Footprint::Kind::Plain)
      return false;
    const Program &program = launch.program;
    if (!program.arrays.anySpread() && !program.errors.errnoIsDeferred()) return true;
    const CachedPlan &cached = launch.plan();
    return !cached.plan.obstacle && !cached.plan.schedule && !program.mayReadErrno(cached);
  }

  explicit Replicated(Launch &launch) : all_(launch.allIterations()) {
    if (launch.cached != nullptr && !launch.cached->changes.empty()) launch.statement->start(*launch.cached);
  }

  Mode mode() const override { return Mode::Replicated; }
  const Chunk *next() override { return std::exchange(given_, true) ? nullptr : &all_; }
  std::string describe() const override { return "replicated"; }

private:
  Chunk all_;
  bool given_ = false;
};

} // namespace

constinit const Strategy replicatedStrategy = strategyOf<Replicated>();

} // namespace hpdl
