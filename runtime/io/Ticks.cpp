// The timer counts the thread's CPU time, so it does not cut system calls short. SIGURG is ignored by
// default, and debuggers pass it on in silence.
#include "io/Ticks.h"

#include "io/Calls.h"
#include "io/Construct.h"
#include "process/Objects.h"

#include <algorithm>
#include <csignal>
#include <ctime>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

namespace hpdl::serial {
namespace {

/// Code that holds no lock that MPI or the runtime needs. The executable has the empty name.
constexpr std::string_view interruptibleNames[] = {"", "libm.so.6", "libmvec.so.1", "libfftw3.so.3",
                                                   "libfftw3f.so.3"};
std::vector<LoadedObject> interruptible;

const void *instructionOf([[maybe_unused]] const mcontext_t &machine) {
#if defined(__x86_64__)
  return reinterpret_cast<const void *>(machine.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<const void *>(machine.pc);
#else
  return nullptr;
#endif
}

bool mayInterrupt(const void *code) {
  return std::ranges::any_of(interruptible, [&](const LoadedObject &object) { return object.holds(code); });
}

void onTick(int, siginfo_t *, void *stopped) {
  if (context() == Context::Apart &&
      mayInterrupt(instructionOf(static_cast<ucontext_t *>(stopped)->uc_mcontext)))
    attend();
}

} // namespace

void startTicks() {
  static bool started = false;
  if (std::exchange(started, true)) return;
  for (const LoadedObject &object : loadedObjects())
    if (std::ranges::count(interruptibleNames, object.name)) interruptible.push_back(object);
  // A program's own allocator could be interrupted and entered again.
  for (const char *allocator : {"malloc", "_Znwm"})
    if (mayInterrupt(dlsym(RTLD_DEFAULT, allocator))) return;

  struct sigaction action{};
  sigaction(SIGURG, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = onTick;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGURG, &action, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGURG;
  event._sigev_un._tid = gettid();
  constexpr timespec period{0, 50'000'000};
  const itimerspec schedule{period, period};
  timer_t timer{};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0) timer_settime(timer, 0, &schedule, nullptr);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

// An iteration that sleeps gets no ticks.
#define HPDL_SLEEP(Result, name, parameters, arguments)                                                      \
  HPDL_COVER(Result, name, parameters) {                                                                     \
    if (context() == Context::Apart) attend(true);                                                           \
    return original() arguments;                                                                             \
  }
HPDL_SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
HPDL_SLEEP(int, usleep, (useconds_t microseconds), (microseconds))
HPDL_SLEEP(int, nanosleep, (const timespec *time, timespec *left), (time, left))

} // namespace hpdl::serial
// NOLINTEND(bugprone-macro-parentheses)
