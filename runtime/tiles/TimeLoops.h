// Runs several steps of a time loop at once. docs/internals/time-tiling.md says how.
#pragma once

#include "platform/FloatingPoint.h"
#include "tiles/Policy.h"
#include "tiles/Replay.h"
#include "tiles/SavedScalars.h"

namespace hpdl::tiles {

/// A batch runs the loop's own body for the same steps many times. The first time its loops are only
/// recorded, and then they are replayed.
class TimeLoops final : public TimeLoopExecutor {
public:
  explicit TimeLoops(Program &program) : program_(program) {}

  bool replaying() const override { return replay_.has_value(); }
  bool allowsLanes() const { return replay_ && !replay_->sweep().aliases; }

  /// Whether a batch should be tried from the step that is about to run.
  bool isDue(const char *footprint);
  /// Collective. What the loop's footprint names must be current.
  void start(long id, const char *footprint, const Statement &statement, std::span<const Int> arguments,
             bool alone, int error);
  /// Whether this is the time loop that is being recorded or replayed.
  bool runs(const char *footprint) const { return footprint == footprint_; }
  bool runs(long id) const { return footprint_ != nullptr && id == id_; }
  /// Counts a step that has ended. If there is more to do, endStep must follow.
  bool goesOn(bool more);
  enum class Outcome { GoesOn, WentBack, WentBackToTryFewer };
  /// Collective. `error` is the program's errno.
  Outcome endStep(bool more, std::span<const Int> arguments, int &error);

  void touch(const char *footprint, std::va_list arguments) override;
  void beginLoop(const char *footprint, const Counts &counts, std::va_list arguments) override;
  Chunk nextChunk() override { return replay_ ? replay_->nextChunk() : Chunk{}; }
  void spoil() override { spoil(Reason::UndeclaredStep); }
  void cut() override { cut_ = true; }
  Int stepsRecorded() const override { return steps_; }
  void countStepsIn(Int &counter) override { counter_ = &counter; }

private:
  struct History {
    /// After each failure a loop runs twice as many steps as before without trying.
    Int wait = 0, nextWait = 1;
    /// The most steps of the next batch, if it has reductions.
    int speculation = Policy::nextSpeculation(0);
  };
  struct Described {
    const Statement *statement;
    Invocation invocation;
    Sweep sweep;
  };
  /// All that lasts for one batch.
  struct Recording {
    Grids grids;
    std::deque<Described> described = {};
    std::vector<const Sweep *> sweeps = {};
    /// Of the loops.
    std::vector<const Statement *> statements = {};
    /// For each complete step, how many of both there are up to its end.
    std::vector<std::pair<std::size_t, std::size_t>> ends = {};
    bool reduces = false;
    Int firstLag = 0;
    int depth = 2;
  };

  void spoil(Reason why) {
    if (!replaying() && !cut_ && !obstacle_) obstacle_ = {why};
  }
  Communicator *comm() const { return alone_ ? nullptr : &program_.comm; }
  void record(const Statement &statement, const Invocation &invocation);
  bool wantsAnotherStep();
  void launch(int &error);
  void finish(bool succeeded);

  Program &program_;
  std::unordered_map<const char *, History> histories_;
  std::optional<Policy> policy_;
  Results results_;

  long id_ = 0;
  const char *footprint_ = nullptr;
  const Statement *statement_ = nullptr;
  bool alone_ = false;
  SavedScalars scalars_;
  /// Plain code computes with guesses while it is recorded, and that must leave no trace.
  std::optional<platform::HeldExceptions> held_;
  int error_ = 0;
  std::optional<Recording> recording_;
  /// Why what is being recorded will not become a batch.
  Obstacle obstacle_;
  /// The running step does something that cannot be repeated.
  bool cut_ = false;
  /// Those of the batch, and those of this pass so far.
  int steps_ = 0, step_ = 0;
  Int *counter_ = nullptr;

  std::optional<Wavefront> wavefront_;
  std::optional<Batch> batch_;
  std::optional<Replay> replay_;
  /// The loops of a batch take turns too quickly to be timed one by one.
  std::optional<observe::Span> span_;
};

} // namespace hpdl::tiles
