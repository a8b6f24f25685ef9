// The covered calls that only wait.
#include "io/CoveredCall.h"
#include "io/Deadlines.h"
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
  timespec moved{};
  const timespec *own = flags & TIMER_ABSTIME ? onOwnClock(call, clock, time, moved) : time;
  const auto make = [&] { return original()(clock, flags, own, left); };
  // A moment that the program has worked out is one on rank 0's clock.
  if ((flags & TIMER_ABSTIME) && handledSignals == 0) return once(call, make);
  const auto interrupted = [&] {
    if (left && !(flags & TIMER_ABSTIME)) *left = *time;
    return EINTR;
  };
  return sleepFor(call, make, interrupted, left);
}

// Each rank makes these waits itself. The second argument of a row is the place of the deadline, which
// follows its clock.
#define HPDL_CLOCK_WAIT(name, place)                                                                         \
  HPDL_INTERPOSE_WORDS(name, (place) + 1, timespec moved{};                                                  \
                       words[place] = onOwnClock(HPDL_CALL, words[(place) - 1], words[place], moved))
HPDL_CLOCK_WAIT(pthread_cond_clockwait, 3)
HPDL_CLOCK_WAIT(pthread_mutex_clocklock, 2)
HPDL_CLOCK_WAIT(pthread_rwlock_clockrdlock, 2)
HPDL_CLOCK_WAIT(pthread_rwlock_clockwrlock, 2)
HPDL_CLOCK_WAIT(pthread_clockjoin_np, 3)
HPDL_CLOCK_WAIT(sem_clockwait, 2)

/// The other timed waits go by the time of day, on which hosts agree. This one may have been given either
/// clock, and no host has been up for as long as the time of day has run.
HPDL_INTERPOSE(int, pthread_cond_timedwait, (void *condition, void *mutex, const timespec *deadline)) {
  constexpr time_t thirtyYears = 1'000'000'000;
  timespec moved{};
  if (deadline->tv_sec < thirtyYears) deadline = onOwnClock(HPDL_CALL, CLOCK_MONOTONIC, deadline, moved);
  return original()(condition, mutex, deadline);
}

} // namespace hpdl::io
