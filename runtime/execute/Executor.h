// The ways of running a loop. docs/internals/executors.md says how to add one.
#pragma once

#include "coherence/Statement.h"

#include <cstdarg>

namespace hpdl {

/// One run of an `independent` loop, a plain loop or a `single`. Its constructor and the functions that end
/// it are collective. They run in Context::Runtime.
class Executor {
public:
  enum class Mode {
    /// Every rank runs all iterations as ordinary replicated code, in one chunk, and nothing follows them.
    Replicated,
    /// Every rank runs all iterations, and the directives inside them are ignored.
    Serial,
    /// Each rank runs its own iterations, in Context::Apart.
    Shared,
  };

  virtual ~Executor() = default;
  /// Each uses the memory of the one before, which saves a tenth of the runtime's work for a short loop.
  static void *operator new(std::size_t size);
  static void operator delete(void *memory, std::size_t size);

  virtual Mode mode() const { return Mode::Shared; }
  /// Why it is serial, if that was decided as the program ran.
  virtual Obstacle obstacle() const { return {}; }
  /// This rank's next chunk, which is not empty, or else null. The one before it has been run.
  virtual const Chunk *next() = 0;
  /// Once next() has returned null. It does not return if an iteration has ended the program. If it returns
  /// an obstacle, it has undone the construct, which must now run serially.
  virtual Obstacle finish() { return {}; }
  /// Not collective, and on any thread. An iteration has found that the construct cannot be shared after all.
  /// The job ends unless the construct can be undone.
  virtual void giveUp(Reason /*why*/) { HPDL_ASSERT(mode() == Mode::Shared); }
  /// Not collective. Whether it can be undone if an exception leaves an iteration.
  virtual bool survivesExceptions() const { return false; }
  /// Whether io::markReturnPoint is to be called before the first chunk.
  virtual bool needsReturnPoint() const { return false; }
  /// Whether it has begun a construct of the I/O layer.
  virtual bool hasEffects() const { return false; }
  /// An iteration has ended the program, whose exit handlers must find the same values on every rank.
  virtual void interrupt() {}
  /// Whether its end will touch this block.
  virtual bool delivers(const Block & /*block*/) const { return false; }
  /// For HPDL_PRINT_PLANS: the name of the strategy, and what this rank does under it.
  virtual std::string describe() const = 0;
};

struct Program;
struct Launch;

struct Strategy {
  /// It gives the same answer on every rank, unless the executors that it chooses between send the same
  /// messages.
  bool (*applies)(Launch &);
  std::unique_ptr<Executor> (*start)(Launch &);
};

/// For an executor that has a static `applies`, and is made from a Launch.
template <class Kind> constexpr Strategy strategyOf() {
  return {Kind::applies,
          [](Launch &launch) -> std::unique_ptr<Executor> { return std::make_unique<Kind>(launch); }};
}

/// A construct that is about to run.
struct Launch {
  Program &program;
  /// Null if it has no footprint, or if there is only one rank.
  Statement *statement;
  const Invocation &invocation;
  /// Those that have not been asked yet.
  std::span<const Strategy *const> strategies;
  CachedPlan *cached = nullptr;
  /// A strategy that wraps another clears this if it has effects of its own.
  bool undoable = true;

  /// Collective at the first call. There must be a statement.
  CachedPlan &plan();
  /// Starts the first of the remaining strategies that applies. One that wraps another calls this too.
  std::unique_ptr<Executor> start();
  Chunk allIterations() const;
  /// Whether an exception may leave the construct, and find a handler. Slow, if it may throw.
  bool mayBeCaught() const;
  /// Whether the I/O layer has to order what the iterations do. While a handler awaits an exception, that
  /// includes a crash of an iteration that the serial program never reaches.
  bool hasEffects() const { return statement->footprint().effects || mayBeCaught(); }
};

/// For a strategy that finds, as it starts, that the construct cannot be shared.
std::unique_ptr<Executor> startSerial(Launch &launch, Obstacle why);
/// Every rank runs the iteration that a plan has left, on closed data.
std::unique_ptr<Executor> startLastIteration(Program &program);

extern const Strategy replicatedStrategy, governedStrategy, serialStrategy, dynamicStrategy, pipelineStrategy,
    scanStrategy, relayStrategy, overlappedStrategy, staticStrategy;

/// Runs several steps of a time loop as one, and so decides what the constructs in those steps do. It first
/// records the steps, in replicated code, and then replays them in Context::Apart.
class TimeLoopExecutor {
public:
  virtual bool replaying() const = 0;
  /// These stand in for the entry points of the same names, and are collective.
  virtual void touch(const char *footprint, std::va_list arguments) = 0;
  virtual void beginLoop(const char *footprint, const Counts &counts, std::va_list arguments) = 0;
  /// The next iterations; none of the outermost loop at its end.
  virtual Chunk nextChunk() = 0;
  /// Something is happening that cannot be replayed. The steps will run again, in earnest.
  virtual void spoil() = 0;
  /// The same for this step alone, so that the batch ends before it.
  virtual void cut() = 0;
  /// While recording: the steps before this one, and a counter to add the batch's steps to once they have
  /// run.
  virtual Int stepsRecorded() const = 0;
  virtual void countStepsIn(Int &counter) = 0;

protected:
  ~TimeLoopExecutor() = default;
};

/// While this thread records or replays the steps of a time loop.
[[gnu::tls_model("initial-exec")]] inline thread_local constinit TimeLoopExecutor *runningTimeLoop = nullptr;

} // namespace hpdl
