// All that this rank knows about the running program. The entry points and the hooks share it.
#pragma once

#include "coherence/Closing.h"
#include "execute/ChunkQueue.h"
#include "execute/ErrorState.h"
#include "execute/Executor.h"
#include "execute/Governor.h"
#include "memory/Zeros.h"
#include "plan/Snapshot.h"
#include "platform/Machine.h"

#include <cstdarg>
#include <mutex>
#include <set>

namespace hpdl {

struct Program {
  /// The first of the strategies that applies to a construct runs it.
  Program(Communicator &comm, std::span<const Strategy *const> strategies,
          Governor::Clock clock = platform::monotonicTime)
      : comm(comm), governor(arrays, clock), strategies_(strategies) {}

  Communicator &comm;
  /// Other threads come in through faults and frees.
  std::recursive_mutex mutex;
  Arrays arrays{comm};
  IndexTables indexTables{arrays};
  Closing closing{arrays};
  ChunkQueue chunks{comm};
  ErrorState errors{comm};
  Governor governor;
  /// What the running construct has overwritten, if it may have to be undone.
  Snapshot snapshot;

  /// Of the current call.
  Invocation invocation;
  /// Of the construct that is running, if any, and the time that it takes.
  std::unique_ptr<Executor> executor;
  std::optional<observe::Span> span;

  /// How many have been planned.
  Int constructs = 0;
  /// Every rank is running all of a short loop, with no executor.
  bool passingOver = false;
  /// The last site that the program has passed.
  const observe::Site *site = nullptr;

  bool inSerialConstruct() const {
    return passingOver || (executor && executor->mode() == Executor::Mode::Serial);
  }
  bool inSharedConstruct() const { return executor && executor->mode() == Executor::Mode::Shared; }
  /// Where traffic that no footprint asked for is counted, and messages point.
  Place place() const;
  /// Makes that this statement, which needs closed data, until the next construct.
  void blame(Place statement);

  /// The program may have kept `&errno`, and then the compiler has not seen that this code reads it.
  bool mayReadErrno(const CachedPlan &cached) const {
    return errors.errnoIsDeferred() && cached.assumptions.pointsAt(addressOf(&errno));
  }

  /// The footprint's text lives as long as this object.
  Statement &statementOf(const char *footprint);
  /// Reads the arguments into `invocation`, and learns of the variables among them.
  Statement &enter(const char *footprint, const Counts &counts, std::va_list arguments);

  /// Sets `passingOver` if the loop needs nothing of the runtime, and the governor does not want it shared.
  bool passOver(const char *footprint, Int iterations);

  // The rest is collective, and acts on `invocation`.

  /// For replicated code and `decompose`.
  void touch(Statement &statement);
  /// Chooses and starts the executor of a construct. There is none if the construct has nothing to run now.
  void begin(Statement *statement);
  /// This rank's next chunk. When there is none, the construct has ended. `error` is the program's errno.
  const Chunk *next(int &error);
  /// Forgets the executor, as when an exception leaves a serial construct.
  void end();
  /// Code whose accesses nobody has declared is about to run.
  void close(Place place);
  /// For an access to a protected page, by code in this context. Returns false if the fault is the program's
  /// own.
  bool faulted(Address address, Context by);

private:
  /// For replicated code that would need a plan. Holds data closed instead, if the governor prefers that.
  bool closeInstead();
  void start(Statement *statement);
  void print(const Statement &statement, const std::string &heading, const CachedPlan *cached);

  std::span<const Strategy *const> strategies_;
  /// By the address of the footprint.
  std::unordered_map<const char *, Statement> statements_;
  /// The last statement that asked for closed data, and the number of constructs before it.
  Place closer_;
  Int constructsAtCloser_ = -1;
  std::set<std::string> printed_;
  /// Of the running construct.
  Statement *running_ = nullptr;
  /// It has effects, and is running for the second time.
  bool rerunning_ = false;
  /// As its plan says.
  bool leavesLast_ = false;
};

std::vector<Int> readArguments(const Footprint &footprint, std::va_list arguments);

/// The one of this process, from start-up on. It is never destroyed, because directives may run in the
/// program's last destructor.
inline Program *processProgram = nullptr;
inline Program &program() { return *processProgram; }

/// Whether this thread is in code whose directives the ranks act on.
bool directivesCount();

/// Enters the runtime from the program's code, and leaves errno as the serial program would have it.
class RuntimeCall {
public:
  RuntimeCall() : lock_(program().mutex) { memory::stopFollowingFill(); }
  ~RuntimeCall() {
    if (caller_ == Context::Replicated && !program().closing.isOpen()) program().errors.agreeOnErrno(error());
  }

  int &error() const { return error_.value; }
  Context caller() const { return caller_; }

  Program *operator->() const { return &program(); }
  Program &operator*() const { return program(); }

private:
  mutable KeepErrno error_;
  Context caller_ = context();
  ContextScope scope_{Context::Runtime};
  std::lock_guard<std::recursive_mutex> lock_;
};

} // namespace hpdl
