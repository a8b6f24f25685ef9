// Whichever rank is free takes the next chunk. Afterwards the loop is planned again, for who ran what.
#include "execute/Program.h"
#include "execute/SharedLoop.h"

namespace hpdl {
namespace {

class Dynamic final : public SharedLoop {
public:
  static bool applies(Launch &launch) { return launch.plan().plan.dynamic.has_value(); }

  explicit Dynamic(Launch &launch)
      : SharedLoop(launch), all_(launch.allIterations()), snapshot_(cached_.plan.dynamic->compared),
        queue_(launch.program.chunks) {
    queue_.open(cached_.plan.dynamic->iterations, cached_.plan.dynamic->chunk);
  }

  std::string describe() const override {
    return "dynamic, in chunks of " + std::to_string(cached_.plan.dynamic->chunk);
  }

private:
  bool advance(Chunk &chunk) override {
    chunk = {queue_.take(), all_[1], all_[2]};
    return !chunk[0].empty();
  }

  /// Replaces the parts of the plan that depend on who ran what.
  void beforeDelivery() override {
    Plan &plan = cached_.plan;
    Plan known = plan.dynamic->replan(queue_.close());
    for (const Merge &merge : known.merges)
      if (!snapshot_.addresses().covers(merge.twinned().shifted(merge.start)))
        known.obstacle = {Reason::InexactPart};
    if (known.obstacle)
      fail(statement_.place(),
           "cannot deliver the results (" + known.obstacle.text() + "); use another schedule");
    plan.merges = std::move(known.merges);
    plan.reductions.lastRank = known.reductions.lastRank;
    plan.schedule = std::move(known.schedule);
    cached_.after = arrays_.exchange(known.after);
    merger_.emplace(plan.merges, comm_.rank(), &snapshot_);
  }

  Chunk all_;
  /// For the twins, which can be made only once the merges are known.
  Snapshot snapshot_;
  ChunkQueue &queue_;
};

} // namespace

constinit const Strategy dynamicStrategy = strategyOf<Dynamic>();

} // namespace hpdl
