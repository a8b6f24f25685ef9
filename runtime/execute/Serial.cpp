// The fallback: every rank runs the whole construct on closed data, as the serial program does.
#include "execute/Program.h"
#include "io/Ordering.h"
#include "io/Signals.h"

namespace hpdl {
namespace {

Obstacle obstacleTo(Launch &launch) {
  if (const Obstacle &earlier = launch.statement->history.obstacle) return earlier;
  if (const Obstacle *expected = launch.program.governor.expectedObstacle()) return *expected;
  const Plan &plan = launch.plan().plan;
  if (plan.obstacle) return plan.obstacle;
  if (launch.statement->isPlain() && (io::handlesTraps() || (plan.relay && io::handlesCrashes())))
    return {Reason::TrapHandler};
  if (launch.statement->isPlain() && launch.program.mayReadErrno(launch.plan()))
    return {Reason::UnboundedAccess};
  if ((plan.pipeline || plan.scan) && launch.hasEffects()) return {Reason::EffectsInOrder};
  if (launch.hasEffects() && io::streamsForbidSharing(plan.streams)) return {Reason::UnsharableStream};
  // The handler may use a pointer into a container that the serial loop does not get to.
  // That is not worth a serial run where only a failed allocation could throw.
  const Footprint &footprint = launch.statement->footprint();
  if (!plan.containers.empty() && footprint.kind != Footprint::Kind::Single && footprint.effects &&
      launch.mayBeCaught())
    return {Reason::ResizesBeforeHandler};
  return {!plan.undo && launch.mayBeCaught() ? Reason::CannotBeUndone : Reason::None};
}

class Serial final : public Executor {
public:
  static bool applies(Launch &launch) { return launch.statement == nullptr || obstacleTo(launch); }

  explicit Serial(Launch &launch)
      : Serial(launch, launch.statement != nullptr ? obstacleTo(launch) : Obstacle()) {}

  Serial(Launch &launch, Obstacle obstacle) : all_(launch.allIterations()), obstacle_(std::move(obstacle)) {
    Program &program = launch.program;
    if (launch.statement != nullptr && program.comm.isRoot())
      observe::tell(&observe::Observer::ran, launch.statement->site(), launch.invocation.iterations());
    program.closing.close(program.place());
  }

  Serial(Program &program, const Chunk &rest) : all_(rest) { program.closing.close(program.place()); }

  Mode mode() const override { return Mode::Serial; }
  Obstacle obstacle() const override { return obstacle_; }
  const Chunk *next() override { return std::exchange(given_, true) ? nullptr : &all_; }
  std::string describe() const override {
    return "serial, since " + obstacle_.text() + " [" + std::string(obstacle_.name()) + "]";
  }

private:
  Chunk all_;
  Obstacle obstacle_;
  bool given_ = false;
};

} // namespace

std::unique_ptr<Executor> startSerial(Launch &launch, Obstacle why) {
  return std::make_unique<Serial>(launch, std::move(why));
}

std::unique_ptr<Executor> startLastIteration(Program &program) {
  const auto [outer, middle, inner] = program.invocation.counts;
  if (program.comm.isRoot()) observe::tell(&observe::Observer::ran, *program.site, middle * inner);
  return std::make_unique<Serial>(program, Chunk{Run{outer - 1, outer}, Run{0, middle}, Run{0, inner}});
}

constinit const Strategy serialStrategy = strategyOf<Serial>();

} // namespace hpdl
