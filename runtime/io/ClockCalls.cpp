// The covered calls that read a clock or a source of randomness.
#include "io/CoveredCall.h"
#include "io/Deadlines.h"
#include "io/Detour.h"
#include "io/Readings.h"
#include "io/Rollback.h"
#include "io/Watcher.h"
#include "platform/Machine.h"

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

namespace hpdl::io {
namespace {

/// Reading a clock changes nothing, so unlike `once` this has no need to wait for ranks that use a mapped
/// file.
template <class Make>
auto readClock(Call call, Make make, std::initializer_list<Bytes> outputs = {}, clockid_t clock = 0) {
  if (call.role == Role::Apart) rollback::noteClock();
  if (watcher != nullptr && call.role == Role::Apart && !hasReadApart) hasReadApart = true;
  if (call.role != Role::Replicated) return make();
  KeepErrno error;
  for (const Bytes output : outputs) fetch(output.data(), output.size());
  beginReading();
  struct {
    decltype(make()) result;
    int error;
  } reply{};
  if (isRoot()) {
    const ContextScope scope(Context::Runtime);
    errno = error.value;
    reply.result = make();
    reply.error = errno;
    if (watcher != nullptr)
      watcher->haveReading(call.name + std::to_string(clock), bytesOf(&reply.result), outputs);
  }
  shareReading(call.name, bytesOf(&reply), outputs);
  error.value = reply.error;
  return reply.result;
}

constexpr std::int64_t nanosecondsPerSecond = 1'000'000'000;

/// How far rank 0's clocks were ahead of this rank's at the last common reading. Each node's monotonic clock
/// has its own origin, and an iteration may subtract a time that was read before the loop. In a resumed run,
/// rank 0 has a lead too.
std::int64_t leadOfClock[CLOCK_TAI + 1];

std::int64_t nanosecondsOf(const timespec &time) { return time.tv_sec * nanosecondsPerSecond + time.tv_nsec; }

constexpr clockid_t steady[] = {CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME};

std::int64_t ownReading(clockid_t clock) {
  timespec own{};
  HPDL_ORIGINAL(clock_gettime)(clock, &own);
  return nanosecondsOf(own);
}

/// A process that works alone on another's behalf reads that one's clocks.
bool hasOwnClocks(Call call) {
  return call.role == Role::Private && (detour == nullptr || context() != Context::Alone);
}

void addLead(clockid_t clock, timespec &time) {
  const std::int64_t shifted = nanosecondsOf(time) + leadOfClock[clock];
  time = {shifted / nanosecondsPerSecond, shifted % nanosecondsPerSecond};
}

} // namespace

const timespec *onOwnClock(Call call, clockid_t clock, const timespec *deadline, timespec &moved) {
  if (hasOwnClocks(call) || deadline == nullptr || clock < 0 || clock > CLOCK_TAI) return deadline;
  // The call rejects a bad time, and one that stands for "never" would overflow.
  constexpr std::int64_t never = std::int64_t{1} << 32;
  if (deadline->tv_sec < 0 || deadline->tv_sec >= never || deadline->tv_nsec < 0 ||
      deadline->tv_nsec >= nanosecondsPerSecond)
    return deadline;
  const std::int64_t own = std::max<std::int64_t>(nanosecondsOf(*deadline) - leadOfClock[clock], 0);
  moved = {own / nanosecondsPerSecond, own % nanosecondsPerSecond};
  return &moved;
}

HPDL_INTERPOSE(int, clock_gettime, (clockid_t clock, timespec *time)) {
  // AddressSanitizer's allocator reads the clock, possibly from inside dlsym.
  if (!platform::knownOriginal<"clock_gettime">)
    return static_cast<int>(platform::systemCall(SYS_clock_gettime, clock, reinterpret_cast<long>(time)));
  Call call = HPDL_CALL;
  if (hasOwnClocks(call)) return original()(clock, time);
  const bool hasLead = clock >= 0 && clock <= CLOCK_TAI;
  std::int64_t own = 0;
  const auto make = [&] {
    if (original()(clock, time) != 0) return -1;
    own = nanosecondsOf(*time);
    if (hasLead && (call.role == Role::Apart || std::ranges::count(steady, clock) != 0))
      addLead(clock, *time);
    return 0;
  };
  const int result = readClock(call, make, {bytesOf(time)}, clock);
  if (result == 0 && hasLead && call.role == Role::Replicated)
    leadOfClock[clock] = nanosecondsOf(*time) - (isRoot() ? own : ownReading(clock));
  return result;
}

HPDL_INTERPOSE(clock_t, clock, ()) {
  // As leadOfClock.
  static clock_t lead = 0;
  const Call call = HPDL_CALL;
  const clock_t result =
      readClock(call, [&] { return original()() + (call.role == Role::Apart ? lead : 0); });
  if (call.role == Role::Replicated && !isRoot()) lead = result - original()();
  return result;
}

std::vector<std::int64_t> steadyClocks() {
  std::vector<std::int64_t> values;
  for (const clockid_t clock : steady) values.push_back(ownReading(clock) + leadOfClock[clock]);
  return values;
}

void continueClocks(const std::vector<std::int64_t> &values) {
  std::ranges::fill(leadOfClock, 0);
  for (std::size_t k = 0; k < std::min(values.size(), std::size(steady)); k++)
    leadOfClock[steady[k]] = values[k] - ownReading(steady[k]);
}

/// Has no use for the original, which the linker drops if this is all that the program wants from OpenMP.
[[gnu::visibility("default")]] double openMpTime() asm("omp_get_wtime");
double openMpTime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e-9 * static_cast<double>(nanosecondsOf(now));
}

// The last arguments of a row are what the call fills in.
#define HPDL_CLOCK(Result, name, parameters, arguments, ...)                                                 \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    return readClock(HPDL_CALL, [&] { return original() arguments; }, {__VA_ARGS__});                        \
  }
#define HPDL_RANDOM(Result, name, parameters, arguments, ...)                                                \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    return onceReplayed(HPDL_CALL, [&] { return original() arguments; }, {__VA_ARGS__});                     \
  }

// clang-format off
HPDL_CLOCK(time_t, time, (time_t *to), (to), bytesOf(to))
HPDL_CLOCK(int, gettimeofday, (timeval *to, struct timezone *zone), (to, zone), bytesOf(to), bytesOf(zone))
HPDL_CLOCK(int, timespec_get, (timespec *to, int base), (to, base), bytesOf(to))
HPDL_CLOCK(clock_t, times, (tms *to), (to), bytesOf(to))
HPDL_CLOCK(int, getrusage, (int who, rusage *to), (who, to), bytesOf(to))

HPDL_RANDOM(int, sysinfo, (struct sysinfo *to), (to), bytesOf(to))
HPDL_RANDOM(int, getloadavg, (double *to, int count), (to, count), bytesAt(to, std::clamp(count, 0, 3) * sizeof *to))
HPDL_RANDOM(ssize_t, getrandom, (void *to, size_t size, unsigned flags), (to, size, flags), bytesAt(to, size))
HPDL_RANDOM(int, getentropy, (void *to, size_t size), (to, size), bytesAt(to, size))
HPDL_RANDOM(std::uint32_t, arc4random, (), ())
HPDL_RANDOM(std::uint32_t, arc4random_uniform, (std::uint32_t bound), (bound))
HPDL_RANDOM(unsigned, HPDL_RANDOM_DEVICE_SYMBOL, (void *device), (device))
// clang-format on

HPDL_INTERPOSE(void, arc4random_buf, (void *to, size_t size)) {
  onceReplayed(HPDL_CALL, [&] { return original()(to, size), 0; }, {bytesAt(to, size)});
}

} // namespace hpdl::io
