// A loop that the governor does not let the ranks share: every rank fetches what it touches, and runs all of
// it.
#include "execute/Program.h"

namespace hpdl {
namespace {

/// Whether the code is safe on open data once its accesses are current, and nothing else need be agreed.
bool isFullyDeclared(const Footprint &footprint) {
  return !footprint.anything && !footprint.effects && !footprint.throws && !footprint.usesErrno &&
         std::ranges::none_of(footprint.accesses, [](const Access &access) {
           return access.verb == Verb::Release || access.verb == Verb::String || access.verb == Verb::Vector;
         });
}

class Governed final : public Executor {
public:
  explicit Governed(Launch &launch) : all_(launch.allIterations()) {
    if (launch.cached != nullptr && !launch.cached->changes.empty()) launch.statement->start(*launch.cached);
    if (launch.program.comm.isRoot())
      observe::tell(&observe::Observer::ran, launch.statement->site(), launch.invocation.iterations());
  }

  Mode mode() const override { return Mode::Serial; }
  const Chunk *next() override { return std::exchange(given_, true) ? nullptr : &all_; }
  Obstacle obstacle() const override { return {Reason::NotWorthSharing}; }
  std::string describe() const override { return "replicated, since " + obstacle().text(); }

private:
  Chunk all_;
  bool given_ = false;
};

std::unique_ptr<Executor> start(Launch &launch) {
  Program &program = launch.program;
  if (!isFullyDeclared(launch.statement->footprint()) ||
      (program.arrays.anySpread() && (program.closing.isHeldClosed() || launch.plan().plan.obstacle)))
    return startSerial(launch, {Reason::NotWorthSharing});
  return std::make_unique<Governed>(launch);
}

} // namespace

constinit const Strategy governedStrategy{[](Launch &launch) { return launch.invocation.replicated; }, start};

} // namespace hpdl
