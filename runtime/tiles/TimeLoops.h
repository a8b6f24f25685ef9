// Runs several steps of a time loop at once. docs/internals/time-tiling.md says how.
#pragma once

#include "loop/Code.h"
#include "tiles/Cells.h"
#include "tiles/Wavefront.h"

namespace hpdl::tiles {

/// A batch runs the loop's own body for the same steps many times. The first time its shared loops are only
/// recorded, and in each later pass they get one slice of the wavefront. A key is the counts, then the
/// arguments.
class TimeLoops {
public:
  explicit TimeLoops(Arrays &arrays) : arrays_(arrays) {}

  bool recording() const { return stage_ == Stage::Recording; }
  bool replaying() const { return stage_ == Stage::Replaying; }

  /// Whether a batch should be tried from the step that is about to run.
  bool isDue(const char *footprint);
  /// Collective. What the loop's footprint names must be current.
  void start(const char *footprint, const Code &code, std::span<const Int> key);
  /// Whether this is the time loop that is being recorded or replayed.
  bool runs(const char *footprint) const { return footprint == footprint_; }
  /// Counts a replayed step. After the last of a pass, endStep must follow.
  bool passGoesOn() { return ++step_ < steps_; }
  /// Collective while recording. Returns true if it has gone back to the start of the batch.
  bool endStep(bool more, std::span<const Int> key);

  /// Collective. For each piece of replicated code that has a footprint.
  void record(const Code &code, std::span<const Int> key);
  /// Collective. Returns true if the construct has been recorded, and must not run now.
  bool defer(const Code &code, std::span<const Int> key);
  /// Something is happening that a batch cannot hold.
  void spoil(const char *why = "a step runs code whose accesses are not declared") {
    if (recording() && obstacle_.empty()) obstacle_ = why;
  }

  /// The iterations of the next shared loop in this pass.
  Run nextSlice();

private:
  enum class Stage { Idle, Recording, Replaying };
  /// After each failure a loop runs twice as many steps as before without trying.
  struct Patience {
    Int wait = 0, nextWait = 1;
  };
  struct Described {
    const Code *code;
    std::vector<Int> key;
    Premises premises;
    Sweep sweep;
  };
  using Recording = std::vector<std::shared_ptr<Described>>;
  struct Planned {
    Recording recording;
    Premises premises;
    std::optional<Batch> batch;
    std::vector<std::pair<std::size_t, SharedState>> changes;
    std::optional<Exchange> before;
  };
  struct Turn {
    Run iterations;
    Int lag;
  };

  Planned &plan();
  void launch();
  void finish();

  Arrays &arrays_;
  std::unordered_map<const char *, Patience> patience_;
  /// Caches, with the most recently used first. They change only how long a rank takes.
  std::list<std::shared_ptr<Described>> described_;
  std::list<Planned> planned_;

  Stage stage_ = Stage::Idle;
  const char *footprint_ = nullptr;
  const Code *code_ = nullptr;
  Cells cells_;
  Recording recording_;
  Wavefront wavefront_;
  /// If not empty, why what is being recorded will not become a batch.
  std::string obstacle_;
  int steps_ = 0;

  /// The loops of a batch take turns too quickly to be timed one by one.
  std::optional<observe::Span> span_;
  std::vector<Turn> turns_;
  std::size_t turn_ = 0;
  int step_ = 0;
  /// The positions of this pass, and the end of the last.
  Run pass_;
  Int end_ = 0;
};

} // namespace hpdl::tiles
