// The covered calls that only wait.
#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "io/Readings.h"
#include "io/Signals.h"

#include <ctime>
#include <unistd.h>

namespace hpdl::io {
namespace {

/// Only rank 0 gets signals, so it sleeps for all if one could cut the sleep short. `interrupted` gives the
/// result for a signal that comes at the very start.
template <class Make, class Interrupted>
auto sleepFor(Call call, Make make, Interrupted interrupted, timespec *left = nullptr) {
  // An iteration that sleeps gets no ticks.
  if (call.role == Role::Apart) {
    makeProgress(true);
    leaveIfAwaited();
  }
  if (call.role == Role::Replicated) sendReadings();
  if (call.role != Role::Replicated || handledSignals == 0) return make();
  if (deliverSignals()) {
    errno = EINTR;
    return interrupted();
  }
  const auto result = once(call, make, {bytesOf(left)});
  deliverSignals();
  return result;
}

int failure() { return -1; }

} // namespace

HPDL_INTERPOSE(int, pause, ()) { return sleepFor(HPDL_CALL, original(), failure); }

HPDL_INTERPOSE(unsigned, sleep, (unsigned seconds)) {
  return sleepFor(HPDL_CALL, [&] { return original()(seconds); }, [&] { return seconds; });
}

HPDL_INTERPOSE(int, usleep, (useconds_t microseconds)) {
  return sleepFor(HPDL_CALL, [&] { return original()(microseconds); }, failure);
}

HPDL_INTERPOSE(int, nanosleep, (const timespec *time, timespec *left)) {
  const auto interrupted = [&] {
    if (left) *left = *time;
    return -1;
  };
  return sleepFor(HPDL_CALL, [&] { return original()(time, left); }, interrupted, left);
}

HPDL_INTERPOSE(int, clock_nanosleep, (clockid_t clock, int flags, const timespec *time, timespec *left)) {
  const Call call = HPDL_CALL;
  const auto make = [&] { return original()(clock, flags, time, left); };
  // A moment that the program has worked out is one on rank 0's clock.
  if ((flags & TIMER_ABSTIME) && handledSignals == 0) return once(call, make);
  const auto interrupted = [&] {
    if (left && !(flags & TIMER_ABSTIME)) *left = *time;
    return EINTR;
  };
  return sleepFor(call, make, interrupted, left);
}

} // namespace hpdl::io
