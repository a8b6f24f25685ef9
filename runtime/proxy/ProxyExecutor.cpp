#include "proxy/ProxyExecutor.h"

#include "hpdl/proxy.h"
#include "io/Ordering.h"
#include "proxy/Server.h"
#include "proxy/Wire.h"

namespace hpdl::proxy {
namespace {

bool inConstruct = false, holding = false;
/// The number on the `proxy` line of the running construct's footprint.
std::optional<long> runningLoop;

void releaseServer() {
  if (!std::exchange(holding, false)) return;
  Writer out;
  out.put(Request{});
  service().tell(std::move(out.bytes));
}

/// Where iterations may call, it hands them out one at a time, so as to learn when each ends.
class OneAtATime final : public Executor {
public:
  static bool applies(Launch &launch) {
    return launch.statement->footprint().effects && !functions().empty();
  }

  explicit OneAtATime(Launch &launch) : inner_(launch.start()) {
    inConstruct = true;
    runningLoop = launch.statement->footprint().proxy;
    io::setEndingTask([](io::Ending) { releaseServer(); });
    service().open();
  }

  const Chunk *next() override {
    releaseServer();
    if (!runningLoop) return inner_->next();
    if (rest_.empty()) {
      const Chunk *chunk = inner_->next();
      if (chunk == nullptr) return nullptr;
      chunk_ = *chunk;
      rest_ = chunk_[0];
    }
    chunk_[0] = {rest_.begin, rest_.begin + 1};
    ++rest_.begin;
    return &chunk_;
  }

  Obstacle finish() override {
    Obstacle obstacle = inner_->finish();
    inConstruct = false;
    runningLoop.reset();
    service().close();
    return obstacle;
  }

  void giveUp(Reason why) override { inner_->giveUp(why); }
  bool survivesExceptions() const override { return inner_->survivesExceptions(); }
  bool needsReturnPoint() const override { return inner_->needsReturnPoint(); }
  void interrupt() override { inner_->interrupt(); }
  bool delivers(const Block &block) const override { return inner_->delivers(block); }
  std::string describe() const override {
    return inner_->describe() + (runningLoop ? ", one iteration at a time" : "");
  }

private:
  std::unique_ptr<Executor> inner_;
  Chunk chunk_{};
  /// What is left of the inner executor's chunk.
  Run rest_;
};

std::unique_ptr<Executor> start(Launch &launch) {
  // What a proxied function has done cannot be taken back.
  const Footprint &footprint = launch.statement->footprint();
  launch.undoable = !footprint.proxy && footprint.kind != Footprint::Kind::Single;
  if (!launch.undoable && (launch.plan().plan.doubt || launch.mayBeCaught()))
    return startSerial(launch, {Reason::CannotBeUndone});
  return std::make_unique<OneAtATime>(launch);
}

} // namespace

constinit const Strategy strategy = {OneAtATime::applies, start};

bool isInConstruct() { return inConstruct; }

void holdServer() { holding = true; }

} // namespace hpdl::proxy

void hpdl_proxy_done(long loop) {
  using namespace hpdl;
  if (context() != Context::Apart || proxy::runningLoop != loop) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  proxy::releaseServer();
}
