// Runs an `ordered` nest stage by stage. A rank takes the edge of each stage from the ranks before it, and
// hands its own to those after it.
#include "execute/Program.h"
#include "execute/SharedLoop.h"

namespace hpdl {
namespace {

class Pipeline final : public SharedLoop {
public:
  static bool applies(Launch &launch) { return launch.plan().plan.pipeline.has_value(); }

  explicit Pipeline(Launch &launch)
      : SharedLoop(launch), errors_(launch.program.errors), plan_(*cached_.plan.pipeline),
        stages_(plan_.stagesOf(plan_.rows)), handovers_(plan_.handovers) {}

  std::string describe() const override {
    return "pipeline, " + describeIterations() + ", in " + std::to_string(stages_.size()) +
           " stages of width " + std::to_string(plan_.width) + " and skew " + std::to_string(plan_.skew);
  }

private:
  bool advance(Chunk &chunk) override {
    while (rows_.empty()) {
      if (stages_.empty()) {
        handOver(noHigh);
        return false;
      }
      stage_ = stages_.begin++;
      handOver(stage_);
      rows_ = plan_.rows & plan_.rowsOf(stage_);
    }
    // Ties between extremes, and the last value of errno, go by where a chunk starts in the serial order. So
    // nothing may come between its iterations in that order.
    const bool byRow = plan_.skew > 0 || (statement_.footprint().usesErrno && errors_.errnoIsDeferred()) ||
                       (cached_.reducer && cached_.reducer->preparesChunks());
    chunk = {Run{rows_.begin, byRow ? rows_.begin + 1 : rows_.end}, plan_.columnsOf(stage_, rows_.begin),
             Run{0, 1}};
    rows_.begin = chunk[0].end;
    return true;
  }

  /// Sends and receives all that must precede this stage.
  void handOver(Int stage) {
    for (; !handovers_.empty(); handovers_ = handovers_.subspan(1)) {
      const PipelinePlan::Handover &next = handovers_[0];
      if (stage != noHigh && next.stage > stage - (next.incoming() ? 0 : 1)) return;
      if (const Int bytes = arrays_.exchange(next.transfers).run(); bytes > 0)
        observe::tell(&observe::Observer::received, statement_.site(), bytes);
    }
  }

  const ErrorState &errors_;
  const PipelinePlan &plan_;
  /// What is left: of the stages, of the rows of the current stage, and of the messages.
  Run stages_, rows_;
  std::span<const PipelinePlan::Handover> handovers_;
  Int stage_ = 0;
};

} // namespace

constinit const Strategy pipelineStrategy = strategyOf<Pipeline>();

} // namespace hpdl
