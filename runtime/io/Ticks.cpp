// SIGURG is ignored by default, and debuggers pass it on in silence.
#include "io/Ticks.h"

#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "io/Readings.h"
#include "io/Signals.h"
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
  if (!mayInterrupt(platform::instructionOf(stopped))) {
    // An iteration may spend nearly all its time in libraries.
    if (context() == Context::Apart && inConstruct()) platform::signalAgainSoon();
    return;
  }
  if (context() == Context::Apart) {
    makeProgress();
    leaveIfAwaited();
  }
  if (context() == Context::Replicated) {
    sendReadings();
    deliverOverdueSignals();
  }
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

} // namespace hpdl::io
