// SIGURG is ignored by default, and debuggers pass it on in silence.
#include "io/Ticks.h"

#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "platform/Machine.h"
#include "platform/Objects.h"
#include "platform/Process.h"

#include <algorithm>
#include <csignal>
#include <ctime>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

/// Code that holds no lock that MPI or the runtime needs. The executable has the empty name.
constexpr std::string_view interruptibleNames[] = {"", "libm.so.6", "libmvec.so.1", "libfftw3.so.3",
                                                   "libfftw3f.so.3"};
std::vector<platform::AddressRange> interruptible;

bool mayInterrupt(const void *code) {
  return std::ranges::any_of(interruptible, [&](const auto &object) { return object.holds(code); });
}

void onTick(int, siginfo_t *, void *stopped) {
  if (context() == Context::Apart && mayInterrupt(platform::instructionOf(stopped))) makeProgress();
}

} // namespace

void startTicks() {
  static bool started = false;
  if (std::exchange(started, true)) return;
  for (const platform::LoadedObject &object : platform::loadedObjects())
    if (std::ranges::count(interruptibleNames, object.name)) interruptible.push_back(object);
  // A program's own allocator could be interrupted and entered again.
  for (const char *allocator : {"malloc", "_Znwm"})
    if (mayInterrupt(platform::definitionOf(allocator))) return;

  struct sigaction action{};
  sigaction(SIGURG, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = onTick;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGURG, &action, nullptr);
  platform::signalWhileComputing(SIGURG, 50'000'000);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

// An iteration that sleeps gets no ticks.
#define HPDL_SLEEP(Result, name, parameters, arguments)                                                      \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    if (context() == Context::Apart) makeProgress(true);                                                     \
    return original() arguments;                                                                             \
  }
HPDL_SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
HPDL_SLEEP(int, usleep, (useconds_t microseconds), (microseconds))
HPDL_SLEEP(int, nanosleep, (const timespec *time, timespec *left), (time, left))

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
