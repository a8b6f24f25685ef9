// The functions that generated code calls in a time loop.
#include "hpdl/runtime.h"
#include "io/Signals.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "tiles/TimeLoops.h"

using namespace hpdl;
using tiles::TimeLoops;

namespace {

/// It is never destroyed, because a time loop may run in the program's last destructor.
TimeLoops &timeLoops() {
  static TimeLoops *const loops = [] {
    const RuntimeCall call;
    return new TimeLoops(*call);
  }();
  return *loops;
}

bool readsFlags() {
  static const bool reads = [] {
    const KeepErrno error;
    const ContextScope scope(Context::Runtime);
    return std::ranges::any_of(std::array{"fetestexcept", "fegetexceptflag"}, platform::programNames);
  }();
  return reads;
}

/// A program that is alone and was not optimised may well be running in a debugger.
bool mayStart(bool optimised) {
  static thread_local const bool firstThread = platform::isFirstThread();
  if (context() == Context::Alone) return optimised && firstThread && !program().span;
  return directivesCount() && platform::isOnFirstStack();
}

} // namespace

int hpdl_time_step(long id, int more, int optimised, const char *footprint, ...) {
  const bool running = runningTimeLoop != nullptr && timeLoops().runs(footprint);
  if (running ? timeLoops().goesOn(more != 0)
              : more == 0 || !mayStart(optimised != 0) || !timeLoops().isDue(footprint))
    return 0;
  TimeLoops &loops = timeLoops();
  const bool alone = context() == Context::Alone || program().comm.size() == 1;
  std::va_list list, again;
  va_start(list, footprint);
  va_copy(again, list);
  auto outcome = TimeLoops::Outcome::GoesOn;
  if (running) {
    const RuntimeCall call;
    outcome =
        loops.endStep(more != 0, readArguments(call->statementOf(footprint).footprint(), list), call.error());
  }
  // While steps are replayed, no other entry point does anything but hand out iterations.
  setContext(loops.replaying() ? Context::Apart : Context::Replicated);
  const bool hasEnded = outcome == TimeLoops::Outcome::GoesOn && more != 0;
  if (!running || outcome == TimeLoops::Outcome::WentBackToTryFewer || (hasEnded && loops.isDue(footprint))) {
    if (directivesCount() && outcome == TimeLoops::Outcome::GoesOn) io::deliverSignals();
    const RuntimeCall call;
    Statement &statement = call->statementOf(footprint);
    if (alone)
      call->invocation = {.arguments = readArguments(statement.footprint(), again)};
    else
      call->touch(call->enter(footprint, {1, 1, 1}, again));
    loops.start(id, footprint, statement, call->invocation.arguments, alone, call.error());
  }
  va_end(again);
  va_end(list);
  return outcome != TimeLoops::Outcome::GoesOn;
}

int hpdl_time_cut(long id) {
  if (runningTimeLoop == nullptr || !timeLoops().runs(id)) return 0;
  timeLoops().cut();
  return 1;
}

int hpdl_time_lanes() {
  // Vectors may compare a NaN in a way that raises an exception, where `fmax` does not.
  return runningTimeLoop != nullptr && timeLoops().allowsLanes() && !readsFlags();
}
