// The fallback: every rank runs the whole construct on closed data, as the serial program does.
#include "execute/Program.h"
#include "io/Ordering.h"

namespace hpdl {
namespace {

class Serial final : public Executor {
public:
  static bool applies(Launch &launch) {
    return launch.statement == nullptr || launch.plan().plan.obstacle ||
           (launch.statement->footprint().effects && io::streamsForbidSharing(launch.plan().plan.streams));
  }

  explicit Serial(Launch &launch) : all_(launch.allIterations()) {
    Program &program = launch.program;
    if (launch.statement != nullptr) {
      obstacle_ = launch.plan().plan.obstacle;
      if (!obstacle_) obstacle_ = {Reason::UnsharableStream};
      if (program.comm.isRoot())
        observe::tell(&observe::Observer::ran, launch.statement->site(), launch.invocation.iterations());
    }
    if (program.timeLoop == nullptr) {
      program.closing.close(program.place());
      return;
    }
    // A step that is being recorded will run again, in earnest.
    program.timeLoop->spoil();
    given_ = true;
  }

  Mode mode() const override { return Mode::Serial; }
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

constinit const Strategy serialStrategy = strategyOf<Serial>();

} // namespace hpdl
