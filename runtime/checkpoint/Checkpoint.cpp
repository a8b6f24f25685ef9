// The functions that generated code calls for a time loop, and the signals that stop one.
#include "checkpoint/Checkpoint.h"

#include "base/Hooks.h"
#include "checkpoint/OpenFiles.h"
#include "checkpoint/Pace.h"
#include "checkpoint/Session.h"
#include "execute/Program.h"
#include "hpdl/checkpoint.h"

#include <bit>
#include <csignal>
#include <cstdlib>
#include <sysexits.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-redundant-declaration): this one makes it weak.
extern "C" [[gnu::weak]] const char hpdl_checkpoint_source[], hpdl_checkpoint_units[];

namespace hpdl::checkpoint {
namespace {

Session *session = nullptr;
Pace *pace = nullptr;
/// Null unless hpdl-run has started the job.
Supervisor *supervisor = nullptr;

/// Why a step saves. hpdl-run is told these bits if the job then stops, with the first for a save that has
/// failed.
enum Cause : unsigned { Due = 1, Terminated = 2, Warned = 4, Ordered = 8 };
std::atomic<unsigned> signals = 0;

struct {
  /// How many the program has entered. One inside another is not counted.
  Int number = 0;
  bool running = false;
  /// Counts from 0, at the top of the body.
  Int step = -1;
  /// Those for which the job stops after this save.
  unsigned causes = 0;
} timeLoop;

/// A refusal is usually the same on every rank. The others give rank 0 time to tidy up and say it once.
template <class Action> void orRefuse(const Place &place, Action action) {
  try {
    action();
  } catch (const std::exception &problem) {
    setContext(Context::Runtime);
    std::signal(SIGTERM, SIG_DFL);
    if (!program().comm.isRoot()) sleep(10);
    if (session != nullptr) session->abandon();
    if (supervisor != nullptr) supervisor->tell("refused");
    fail(place, problem.what());
  }
}

/// Returns false if a save failed.
bool saveOrResume(Program &program, const Description &description, bool outputIsWhole, int &error) {
  const bool wasOpen = program.closing.isOpen();
  program.closing.open();
  for (Array *array : program.arrays.spread()) array->unprotect();
  memory::WriteWatch::allowWrites(nullptr, SIZE_MAX);
  program.comm.step(description.place, timeLoop.step);
  program.errors.agreeOnErrno(error);
  program.errors.agreeOnFlags();
  bool saved = true;
  if (timeLoop.step == 0) {
    timeLoop.step = session->begin(description, error);
    if (supervisor != nullptr) supervisor->noteStep(timeLoop.number, timeLoop.step);
  } else {
    const Int began = platform::monotonicTime();
    saved = session->save(description, timeLoop.number, timeLoop.step,
                          program.comm.unite(!outputIsWhole) == 0, error);
    pace->noteSave(began, platform::monotonicTime());
  }
  if (!wasOpen) program.closing.close(description.place);
  return saved;
}

[[noreturn]] void stop(bool saved) {
  if (supervisor != nullptr) {
    const ContextScope scope(Context::Runtime);
    supervisor->tell("stopped", timeLoop.causes | (saved ? 0 : 1));
  } else if (saved) {
    report(program().comm,
           "stopped by a signal after " + std::to_string(timeLoop.step) + " steps; run again to resume");
  }
  session = nullptr;
  hooks::endJob();
  // A launcher reports any other status at length.
  _exit(supervisor != nullptr ? 0 : saved ? EX_TEMPFAIL : EX_IOERR);
}

/// This rank's share of them.
unsigned causesAt(Int step, long every) {
  if (step == 0) return Due;
  const bool isWanted = every != 0 && session->wantsSave() && pace->canAffordSave();
  if (!program().comm.isRoot()) return signals | (isWanted ? Due : 0U);
  const bool due = isWanted || pace->isDue(step, every);
  using Order = Supervisor::Order;
  const Order order = supervisor != nullptr ? supervisor->order() : Order::GoOn;
  const bool isOrdered = order == Order::Stop || (due && order == Order::StopAtNextSave);
  return signals | (due ? Due : 0U) | (isOrdered ? Ordered : 0U);
}

} // namespace

bool wanted() {
  const char *folder = std::getenv("HPDL_CHECKPOINT"), *source = hpdl_checkpoint_source;
  return Supervisor::isWanted() || (source != nullptr && folder != nullptr && *folder != '\0');
}

void noteAlone() {
  if (supervisor != nullptr) supervisor->tell("alone");
}

void start() {
  const ContextScope scope(Context::Runtime);
  struct sigaction action{};
  action.sa_handler = [](int number) { signals |= number == SIGTERM ? Terminated : Warned; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGUSR1, SIGTERM}) sigaction(number, &action, nullptr);
  program().comm.step({"the start of checkpoints"});
  if (Supervisor::isWanted()) supervisor = new Supervisor(program().comm.rank());
  orRefuse({}, [] {
    const char *source = hpdl_checkpoint_source;
    if (source == nullptr) throw Refusal("hpdl-run needs a program that has a 'checkpoint' directive");
    pace = new Pace(supervisor != nullptr);
    session = new Session(program().arrays,
                          supervisor != nullptr ? supervisor->folder() : std::getenv("HPDL_CHECKPOINT"),
                          source, hpdl_checkpoint_units, supervisor);
    session->open();
  });
  io::watcher = &session->witness();
}

void finish() {
  io::watcher = nullptr;
  if (session != nullptr) orRefuse({}, [] { session->finish(timeLoop.running); });
}

} // namespace hpdl::checkpoint

using namespace hpdl;
using namespace hpdl::checkpoint;

int hpdl_time_loop_begin() {
  if (session == nullptr || context() != Context::Replicated || program().inSerialConstruct() ||
      timeLoop.running)
    return 0;
  // The return from `main` passes no covered call. A handler from start-up would run after the destructors.
  const auto noteStatus = [](int status, void *) {
    if (io::watcher != nullptr) io::watcher->exiting(status);
  };
  if (timeLoop.number == 0) on_exit(noteStatus, nullptr);
  timeLoop = {.number = timeLoop.number + 1, .running = true};
  return 1;
}

void hpdl_time_loop_end(const int *active) {
  if (*active != 0) timeLoop.running = false;
}

long hpdl_bits(double value) { return std::bit_cast<long>(value); }

int hpdl_checkpoint_due(long every) {
  // A loop that comes before the saved one is only being repeated.
  if (session->pending() != nullptr && session->pending()->loop != timeLoop.number) return 0;
  if (runningTimeLoop != nullptr && runningTimeLoop->replaying()) return 0;
  const RuntimeCall call;
  const Int step =
      runningTimeLoop != nullptr ? timeLoop.step + 1 + runningTimeLoop->stepsRecorded() : ++timeLoop.step;
  program().comm.step({"a checkpoint"});
  const auto flags = static_cast<unsigned>(program().comm.unite(causesAt(step, every)));
  if (runningTimeLoop != nullptr) {
    // A batch of steps ends before one that saves.
    if (flags != 0) runningTimeLoop->cut();
    runningTimeLoop->countStepsIn(timeLoop.step);
    return 0;
  }
  timeLoop.causes = flags & ~Due;
  if (supervisor != nullptr && step > 0) supervisor->noteStep(timeLoop.number, step);
  return flags != 0;
}

void hpdl_checkpoint(const char *text, ...) {
  KeepErrno error;
  const bool outputIsWhole = flushStreams();
  bool saved = true;
  {
    const RuntimeCall call;
    if (text == nullptr)
      fail(call->place(), "this instantiation of a template cannot be told from another, and not be saved");
    std::va_list arguments;
    va_start(arguments, text);
    const Description description(text, arguments);
    va_end(arguments);
    orRefuse(description.place,
             [&] { saved = saveOrResume(*call, description, outputIsWhole, error.value); });
  }
  if (timeLoop.causes != 0) stop(saved);
}
