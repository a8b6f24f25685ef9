// Runs several steps of a time loop at once. docs/internals/time-tiling.md says how.
#pragma once

#include "execute/Program.h"
#include "tiles/SavedScalars.h"
#include "tiles/Wavefront.h"

namespace hpdl::tiles {

/// A batch runs the loop's own body for the same steps many times. The first time its shared loops are only
/// recorded, and in each later pass they get one slice of the wavefront.
class TimeLoops final : public TimeLoopExecutor {
public:
  explicit TimeLoops(Program &program) : program_(program) {}

  bool recording() const { return stage_ == Stage::Recording; }
  bool replaying() const { return stage_ == Stage::Replaying; }

  /// Whether a batch should be tried from the step that is about to run.
  bool isDue(const char *footprint);
  /// Collective. What the loop's footprint names must be current.
  void start(const char *footprint, const Statement &statement, const Invocation &invocation);
  /// Whether this is the time loop that is being recorded or replayed.
  bool runs(const char *footprint) const { return footprint == footprint_; }
  /// Counts a replayed step. After the last of a pass, endStep must follow.
  bool passGoesOn() { return ++step_ < steps_; }
  /// Collective while recording. Returns true if it has gone back to the start of the batch.
  bool endStep(bool more, const Invocation &invocation);

  void record(const Statement &statement, const Invocation &invocation) override;
  bool defer(const Statement &statement, const Invocation &invocation) override;
  void spoil() override { spoil(Reason::UndeclaredStep); }
  Run nextSlice() override;

private:
  enum class Stage { Idle, Recording, Replaying };
  /// After each failure a loop runs twice as many steps as before without trying.
  struct Backoff {
    Int wait = 0, nextWait = 1;
  };
  struct Described {
    const Statement *statement;
    Invocation invocation;
    Assumptions assumptions;
    Sweep sweep;
  };
  using Recording = std::vector<std::shared_ptr<Described>>;
  struct Planned {
    Recording recording;
    Assumptions assumptions;
    std::optional<Batch> batch;
    std::vector<std::pair<std::size_t, SharedState>> changes;
    Exchange before;
  };
  struct Slice {
    Run iterations;
    Int lag;
  };

  void spoil(Reason why) {
    if (recording() && !obstacle_) obstacle_ = {why};
  }
  Assumptions assumptionsFor(const Statement &statement) const;
  Planned &plan();
  void launch();
  void finish();

  Program &program_;
  std::unordered_map<const char *, Backoff> backoff_;
  /// Caches, with the most recently used first. They change only how long a rank takes.
  std::list<std::shared_ptr<Described>> described_;
  std::list<Planned> planned_;

  Stage stage_ = Stage::Idle;
  const char *footprint_ = nullptr;
  const Statement *statement_ = nullptr;
  SavedScalars scalars_;
  Recording recording_;
  Wavefront wavefront_;
  /// Why what is being recorded will not become a batch.
  Obstacle obstacle_;
  int steps_ = 0;

  /// The loops of a batch take turns too quickly to be timed one by one.
  std::optional<observe::Span> span_;
  std::vector<Slice> slices_;
  std::size_t slice_ = 0;
  int step_ = 0;
  /// The positions of this pass, and the end of the last.
  Run pass_;
  Int end_ = 0;
};

} // namespace hpdl::tiles
