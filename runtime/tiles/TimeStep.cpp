// The function that generated code calls after each test of a time loop's condition.
#include "hpdl/runtime.h"
#include "tiles/TimeLoops.h"

using namespace hpdl;

int hpdl_time_step(int more, const char *footprint, ...) {
  if (!directivesCount() && context() != Context::Apart) return 0;
  static tiles::TimeLoops &loops = *[] {
    const RuntimeCall call;
    return new tiles::TimeLoops(*call);
  }();
  const bool running = loops.runs(footprint);
  const auto isDue = [&] { return more != 0 && loops.isDue(footprint); };
  if (!running && !(directivesCount() && isDue())) return 0;
  if (loops.replaying() && loops.passGoesOn()) return 0;
  bool wentBack = false;
  {
    const RuntimeCall call;
    std::va_list arguments;
    va_start(arguments, footprint);
    Statement &statement = call->enter(footprint, {1, 1, 1}, arguments);
    va_end(arguments);
    wentBack = running && loops.endStep(more != 0, call->invocation);
    if (!running || (!wentBack && isDue())) {
      call->touch(statement);
      loops.start(footprint, statement, call->invocation);
    }
  }
  // While steps are replayed, no other entry point does anything but hand out slices.
  setContext(loops.replaying() ? Context::Apart : Context::Replicated);
  return wentBack;
}
