#include "io/Signals.h"

#include "base/Hooks.h"
#include "hpdl/runtime.h"
#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "io/Ticks.h"
#include "memory/Faults.h"
#include "platform/Machine.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "platform/Sanitizers.h"

#include <algorithm>
#include <csignal>
#include <sys/time.h>
#include <utility>

namespace hpdl::io {
namespace {

using Action = struct sigaction;

constexpr std::int64_t patienceNs = 2'000'000'000;
constexpr int lastSignal = 64;

/// These are about the instruction that was running.
constexpr int synchronousSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};

/// What the program believes to be installed, for those in `wrapped`.
Action programs[lastSignal + 1];
std::uint64_t wrapped = 0;
/// The latest arrival of each on rank 0.
siginfo_t arrivals[lastSignal + 1];
/// Those that have arrived, and those that a meeting has raised again for their handlers to run.
std::atomic<std::uint64_t> pending = 0, raised = 0;

/// Those whose handlers the running `single` has set.
std::atomic<std::uint64_t> setBySingle = 0;

std::int64_t meetings = 0, pendingSince = 0;
bool outOfStep = false;
pid_t rankProcess = 0;

constexpr std::uint64_t bitOf(int number) { return std::uint64_t{1} << (number - 1); }

bool isFunction(const Action &action) { return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN; }

bool ranksAreInStep() { return context() != Context::Alone && communicator().size() > 1; }

bool isSynchronous(int number) { return std::ranges::count(synchronousSignals, number) > 0; }

/// SIGSEGV has one more handler of the runtime's in front.
int exchangeAction(int number, const Action *wanted, Action *previous) {
  Action copy = wanted ? *wanted : Action{};
  if (memory::interceptAction(number, wanted ? &copy : nullptr, previous)) return 0;
  return HPDL_ORIGINAL(sigaction)(number, wanted ? &copy : nullptr, previous);
}

void onSignal(int number, siginfo_t *info, void *stopped);

/// The other ranks keep the runtime's handler, since their own copy of a signal may yet be on its way.
void install(int number, const Action &wanted) {
  programs[number] = wanted;
  Action ours = wanted;
  if (isFunction(wanted) || (wanted.sa_handler == SIG_DFL && !isRoot() && !isSynchronous(number))) {
    ours.sa_sigaction = onSignal;
    ours.sa_flags = static_cast<int>((wanted.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
  }
  exchangeAction(number, &ours, nullptr);
}

/// While a handler runs in an iteration, or after it has jumped away: a return address on its stack.
[[gnu::tls_model("initial-exec")]] thread_local const void *handlerCaller = nullptr;

[[gnu::noinline]] void callHandler(const Action &action, int number, siginfo_t *info, void *stopped) {
  if (context() == Context::Apart && !inLocalBlock()) handlerCaller = __builtin_return_address(0);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, info, stopped);
  else
    action.sa_handler(number);
}

void runHandler(int number, siginfo_t *info, void *stopped) {
  const Action action = programs[number];
  if (!isFunction(action)) {
    exchangeAction(number, &action, nullptr);
    raise(number);
    return;
  }
  if (action.sa_flags & SA_RESETHAND) install(number, {});
  callHandler(action, number, info, stopped);
  handlerCaller = nullptr;
}

void onSignal(int number, siginfo_t *info, void *stopped) {
  const bool fromProgram = (context() == Context::Replicated || context() == Context::Apart) &&
                           (info->si_code == SI_USER || info->si_code == SI_TKILL) &&
                           info->si_pid == platform::ownProcessId();
  const bool wasRaised = info->si_code == SI_TKILL && (raised.fetch_and(~bitOf(number)) & bitOf(number));
  if (wasRaised) return runHandler(number, &arrivals[number], stopped);
  const bool isForked = platform::ownProcessId() != rankProcess;
  if (isSynchronous(number) || fromProgram || isForked || (isRoot() && !ranksAreInStep()))
    return runHandler(number, info, stopped);
  if (!isRoot()) return;
  arrivals[number] = *info;
  if (pending.fetch_or(bitOf(number)) == 0) pendingSince = platform::monotonicTime();
}

/// Through the kernel, which knows the masks. A handler may read any data, like other code that was not
/// analysed.
void raiseAll(std::uint64_t signals) {
  if (signals == 0) return;
  const bool wasOpen = hpdl_enter() != 0;
  hpdl_close();
  for (int number = 1; number <= lastSignal; number++) {
    if (!(signals & bitOf(number))) continue;
    raised |= bitOf(number);
    raise(number);
  }
  if (wasOpen) hpdl_open();
}

struct Overdue {
  std::int64_t meetings = -1;
  std::uint64_t signals = 0;
};

int setAction(Call call, int number, const Action *wanted, Action *previous) {
  const bool isValid = number >= 1 && number <= lastSignal && number != SIGKILL && number != SIGSTOP;
  const bool isWrapped = isValid && (wrapped & bitOf(number));
  const bool wraps =
      isValid && wanted && isFunction(*wanted) && call.role == Role::Replicated && ranksAreInStep();
  if (isValid && wanted && call.role == Role::Apart && inConstruct() && journal().isRootOnly())
    setBySingle |= bitOf(number);
  if (!isWrapped && !wraps) return exchangeAction(number, wanted, previous);

  if (!isWrapped && exchangeAction(number, nullptr, &programs[number]) != 0) return -1;
  const Action before = programs[number];
  if (wanted) install(number, *wanted);
  if (previous) *previous = before;
  wrapped |= bitOf(number);
  if (wraps && !isSynchronous(number)) {
    const ContextScope scope(Context::Runtime);
    handledSignals |= bitOf(number);
    rankProcess = platform::ownProcessId();
    startTicks();
  }
  return 0;
}

sighandler_t setHandler(Call call, int number, sighandler_t handler, unsigned flags) {
  Action wanted{}, previous{};
  wanted.sa_handler = handler;
  wanted.sa_flags = static_cast<int>(flags);
  return setAction(call, number, &wanted, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

} // namespace

bool meetAndDeliverSignals() {
  if (context() != Context::Replicated || !ranksAreInStep()) return false;
  const KeepErrno error;
  struct {
    std::uint64_t signals, outOfStep;
  } news{pending.exchange(0), outOfStep};
  meetings++;
  announce("a meeting for signals");
  share(bytesOf(&news));
  for (int number = 1; number <= lastSignal && news.signals != 0; number++)
    if (news.signals & bitOf(number)) share(bytesOf(&arrivals[number]));
  if (news.outOfStep) hooks::continueAlone("has handled a signal far from any loop, clock reading or input");
  raiseAll(news.signals);
  return news.signals != 0;
}

static bool handles(int signal) { return (wrapped & bitOf(signal)) != 0 && isFunction(programs[signal]); }
bool handlesTraps() { return handles(SIGFPE); }
bool handlesCrashes() { return handles(SIGSEGV) || handles(SIGBUS); }

void deliverOverdueSignals() {
  if (handledSignals == 0 || !ranksAreInStep()) return;
  const KeepErrno error;
  static Overdue overdue;
  {
    const ContextScope scope(Context::Runtime);
    if (isRoot() && pending != 0 && platform::monotonicTime() - pendingSince > patienceNs) {
      overdue = {meetings, pending.exchange(0)};
      outOfStep = true;
      for (int rank = 1; rank < communicator().size(); rank++)
        communicator().post(rank, std::string(reinterpret_cast<char *>(&overdue), sizeof overdue),
                            Channel::Signals);
    }
    if (overdue.signals == 0)
      if (const std::optional<Letter> letter = communicator().collect(Channel::Signals))
        letter->bytes.copy(reinterpret_cast<char *>(&overdue), sizeof overdue);
  }
  // A rank that is behind first goes through the meetings that rank 0 has had.
  if (overdue.meetings == meetings) raiseAll(std::exchange(overdue.signals, 0));
}

void refuseInHandler() {
  if (handlerCaller && platform::callerOf(handlerCaller))
    fail(constructPlace(),
         "a signal's handler writes output in the middle of a shared loop or a `single`, where it sees "
         "only this rank's data; run on one rank to have it handled");
  handlerCaller = nullptr;
}

void writeHandlers(Writer &out) {
  const std::uint64_t signals = setBySingle.exchange(0);
  for (int number = 1; number <= lastSignal; number++) {
    Action action{};
    if (!(signals & bitOf(number)) || setAction({"sigaction", Role::Private}, number, nullptr, &action) != 0)
      continue;
    const auto object = platform::objectHolding(reinterpret_cast<const void *>(action.sa_handler));
    if (isFunction(action) && !(object && object->name.empty())) continue;
    out.put(number);
    out.put(action);
    out.put(isFunction(action) ? object->base : 0);
  }
  out.put(0);
}

void readHandlers(Reader &in) {
  while (const int number = in.get<int>()) {
    auto action = in.get<Action>();
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(action.sa_handler) - in.get<std::uintptr_t>();
    // The executable comes first. With -pie, it has another address on each rank.
    if (isFunction(action))
      action.sa_handler = reinterpret_cast<sighandler_t>(platform::loadedObjects().front().base + offset);
    setAction({"sigaction", Role::Replicated}, number, &action, nullptr);
  }
}

void deliverPendingSignals() { raiseAll(pending.exchange(0)); }

HPDL_INTERPOSE(int, sigaction, (int number, const Action *wanted, Action *previous)) {
  return setAction(HPDL_CALL, number, wanted, previous);
}

HPDL_INTERPOSE(sighandler_t, signal, (int number, sighandler_t handler)) {
  if (context() == Context::Alone && wrapped == 0 && number != SIGSEGV) return original()(number, handler);
  return setHandler(HPDL_CALL, number, handler, SA_RESTART);
}
HPDL_ALIAS(bsd_signal, signal);

/// What `signal` stands for under -std=c99 and its like.
HPDL_INTERPOSE(sighandler_t, __sysv_signal, (int number, sighandler_t handler)) {
  return setHandler(HPDL_CALL, number, handler, SA_RESETHAND | SA_NODEFER);
}
HPDL_ALIAS(sysv_signal, __sysv_signal);

// Only rank 0 has timers.
// clang-format off
HPDL_ONCE(unsigned, alarm, (unsigned seconds), (seconds))
HPDL_ONCE(useconds_t, ualarm, (useconds_t first, useconds_t interval), (first, interval))
HPDL_ONCE(int, setitimer, (int which, const itimerval *wanted, itimerval *previous), (which, wanted, previous),
          bytesOf(previous))
HPDL_ONCE(int, getitimer, (int which, itimerval *value), (which, value), bytesOf(value))
// clang-format on

} // namespace hpdl::io
