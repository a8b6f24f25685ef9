// Stops sharing what costs more to share than it saves. docs/internals/governor.md explains the rules.
#pragma once

#include "execute/Fallbacks.h"

#include <random>

namespace hpdl {

/// Nanoseconds.
using Duration = Int;

/// Each rank measures for itself. The ranks exchange their figures in reviews, at runs that they have agreed
/// on, and all decide alike.
class Governor {
public:
  using Clock = Duration (*)();

  Governor(Arrays &arrays, Clock clock) : arrays_(arrays), clock_(clock), started_(clock()) {}

  /// Collective. Until then it does nothing but keep time.
  void start();

  /// Collective. A construct is about to be planned. Returns whether every rank is to run all of it.
  bool begin(Statement &statement, const Invocation &invocation);
  /// Whether that construct is to be cut into blocks, although its schedule is dynamic.
  bool fixesSchedule() const { return run_.fixed; }
  /// What has kept that construct from being shared so often that this run is not worth a plan, if anything.
  const Obstacle *expectedObstacle() const { return run_.expected; }
  /// Whether this run of a short loop that is paused can go by without being timed. It counts as a run if so.
  bool passesOver(const Statement &statement, Int iterations);
  /// Collective. Replicated code needs a plan, since data is spread. Returns whether it should rather run on
  /// closed data, and then does so until a construct is shared.
  bool prefersClosedData(Place place);
  /// How it is being run: with this plan, if any, and serially if there is an obstacle.
  void started(const CachedPlan *cached, const Obstacle &obstacle, bool shared);
  /// The time between these two is the program's own. So is that between the later chunks of a long row of
  /// them, since to read the clock may take longer than a chunk does.
  void beginChunk() {
    if (run_.chunkStart == 0) run_.chunkStart = clock_();
  }
  void endChunk() {
    if (++run_.chunks < mostTimedChunks) endChunks();
  }
  void endChunks() {
    if (run_.chunkStart != 0) run_.compute += clock_() - std::exchange(run_.chunkStart, 0);
  }
  void end();

  /// The time for which one lives counts against sharing.
  class Overhead {
  public:
    explicit Overhead(Governor &governor, const Statement *statement = nullptr);
    ~Overhead();
    Overhead(const Overhead &) = delete;
    Overhead &operator=(const Overhead &) = delete;

  private:
    Governor &governor_;
    const Statement *statement_;
    Duration start_, planning_;
  };

  std::string note() const { return idle_ ? "" : fallbacks_.note(clock_() - started_); }

private:
  static constexpr Int mostTimedChunks = 8;

  struct Times {
    Duration compute = 0, overhead = 0;
  };

  /// For the runs of one loop whose numbers of iterations are alike. All but `times` and `excused` is the
  /// same on every rank.
  struct Account {
    /// Since the last review.
    Times times = {};
    /// The overhead of runs with new plans that has not been counted.
    Duration excused = 0;
    /// Those that were passed over are among `runs`, but not in `times`.
    Int runs = 0, passedOver = 0;
    Int runsPerReview = 2, arrayBytes = 0;
    /// Until its first review it only warms up.
    bool warm = false;
    /// To time a run would slow it down.
    bool isShort = false;
    /// For a dynamic loop: whether it is cut into blocks for now, and what it took for each nanosecond of
    /// work before that. That is 0 until blocks have been tried, which they are only once.
    bool fixed = false;
    double dynamicCost = 0;
    /// What sharing adds to a run, beyond an even share of the work.
    Duration sharingCost = 0;
    /// How much more the present way has lately cost than the other would have, and since when.
    Duration loss = 0, losingSince = 0;
    /// It is replicated until then, by the job's clock.
    Duration until = 0;
    /// How often it has been replicated, and how often that did not help.
    int pauses = 0, failures = 0;
  };

  struct Figures;
  void review(Account &account, const Statement &statement);
  static bool changeSchedule(Account &account, const Figures &figures);
  void reviewLoop(Account &account, const Figures &figures) const;
  void reviewProgram(const Figures &figures);
  bool decideAtRandom();
  Account &accountOf(const Statement &statement, Int iterations);
  Int spreadBytes() const;
  bool isPaused() const { return now_ < program_.until; }

  Arrays &arrays_;
  Clock clock_;
  Duration started_;
  /// The job's clock: the time from the start to the last review.
  Duration now_ = 0;
  bool idle_ = true;
  /// For tests, which need pauses that can be repeated.
  std::optional<std::minstd_rand> dice_;
  std::map<std::pair<const Statement *, int>, Account> accounts_;

  /// The account of the whole program, since `opened`.
  struct {
    Times times = {};
    Duration opened = 0, loss = 0, until = 0;
    int losingPeriods = 0, pauses = 0;
  } program_;

  /// The replicated code since the last shared construct.
  struct {
    Int steps = 0;
    Duration overhead = 0;
    bool closed = false;
  } stretch_;

  struct {
    Statement *statement = nullptr;
    Account *account = nullptr;
    /// Of a fallback.
    Duration *lost = nullptr;
    const Obstacle *expected = nullptr;
    bool serial = false, shared = false, fixed = false;
    Duration start = 0, planning = 0, chunkStart = 0, compute = 0;
    Int chunks = 0;
  } run_;
  Fallbacks fallbacks_;
};

} // namespace hpdl
