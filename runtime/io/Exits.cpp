#include "io/Exits.h"

#include "base/Hooks.h"
#include "io/CoveredCall.h"
#include "io/Diversion.h"
#include "io/Ordering.h"
#include "io/Relay.h"
#include "io/Watcher.h"
#include "memory/Faults.h"
#include "platform/Sanitizers.h"

#include <csignal>
#include <cstdlib>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

constexpr int crashSignals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

/// The first rank to die takes the job down, and with it what rank 0 has yet to print. So the others wait:
/// for long where rank 0 is about to die as well, and briefly where it is not.
constexpr unsigned secondsInStep = 10, secondsApart = 1;

volatile std::sig_atomic_t fatalSignal = 0;
struct sigaction programsAlarm;
unsigned programsSeconds = 0;

void (*otherRanksEnder)(int, bool) = nullptr;
/// MPI ends this process by `exit`, which must not run the program's handlers.
bool endingOtherRanks = false;

void endOtherRanks(int status, bool hasCrashed) {
  if (otherRanksEnder == nullptr || status == 0 || std::exchange(endingOtherRanks, true)) return;
  const ContextScope scope(Context::Runtime);
  // MPI may wait for ever for the launcher's answer, and this rank has to end.
  const struct sigaction fatal{};
  HPDL_ORIGINAL(sigaction)(SIGALRM, &fatal, nullptr);
  alarm(3);
  otherRanksEnder(status, hasCrashed);
  endingOtherRanks = false;
}

[[noreturn]] void die(int number) {
  setContext(Context::Runtime);
  if (relay != nullptr) relay->dying(number);
  endOtherRanks(128 + number, true);
  const struct sigaction fatal{};
  HPDL_ORIGINAL(sigaction)(number, &fatal, nullptr);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  _exit(128 + number);
}

void letRootFinish() {
  setContext(Context::Runtime);
  if (!isRoot()) sleep(secondsApart);
}

/// The crash may have left a lock held, such as the allocator's.
void dieSoonInAnyCase(int number) {
  setContext(Context::Runtime);
  fatalSignal = number;
  struct sigaction action{};
  action.sa_handler = [](int) { die(fatalSignal); };
  HPDL_ORIGINAL(sigaction)(SIGALRM, &action, &programsAlarm);
  programsSeconds = alarm(secondsInStep);
}

void onCrash(int number) {
  const Role now = role();
  if (relay != nullptr) relay->leaving({Ending::Signal, number});
  if (now == Role::Apart && inConstruct()) {
    dieSoonInAnyCase(number);
    endInOrder({Ending::Signal, number, communicator().rank()});
  }
  if (now != Role::Private && watcher != nullptr) watcher->exiting(128 + number);
  if (now == Role::Replicated && !isRoot()) {
    // Rank 0 is about to crash too, and never joins this step. If it takes another, the ranks disagree.
    dieSoonInAnyCase(number);
    announce("a crash");
    meet();
  }
  if (now == Role::Apart) letRootFinish();
  die(number);
}

void catchCrash(int number) {
  struct sigaction action{};
  action.sa_handler = onCrash;
  action.sa_flags = SA_RESETHAND | SA_NODEFER | SA_ONSTACK;
  sigaction(number, &action, nullptr);
}

/// Returns if this exit is the ordinary kind, which every rank makes.
void leave(Ending::Kind kind, int status) {
  if (diversion) diversion->leave({kind, status});
  if (relay != nullptr) relay->leaving({kind, status});
  Role now = role();
  if (now == Role::Apart && inConstruct()) endInOrder({kind, status, communicator().rank()});
  if (now == Role::Private) return;
  if (watcher != nullptr) watcher->exiting(status);
  if (now == Role::Replicated) return;
  // The other ranks cannot be told, and without them exit handlers could not see current data.
  if (kind == Ending::Exit) flushAllStreams();
  letRootFinish();
  communicator().abort(status);
}

/// The C library's own calls of exit, as in `err`, do not reach the function below. They destroy the thread's
/// objects first of all, and a handler that is added then runs before the program's.
struct ExitWatcher {
  ~ExitWatcher() {
    if (context() == Context::Apart)
      on_exit([](int status, void *) { leave(Ending::Exit, status); }, nullptr);
  }
};

} // namespace

void catchCrashes() {
  [[maybe_unused]] static thread_local ExitWatcher watcher;
  // An iteration that overflows the stack has its place in the order too.
  if (!platform::underSanitizer()) memory::provideSignalStack();
  catchCrashSignals();
  std::at_quick_exit(hooks::endJob);
}

void catchCrashSignals() {
  for (int number : crashSignals) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    // A sanitizer's report is worth keeping. A handler that MPI's libraries installed on loading is not.
    if (action.sa_handler == SIG_DFL || !platform::underSanitizer()) catchCrash(number);
  }
}

void endOtherRanksBy(void (*end)(int, bool)) { otherRanksEnder = end; }

void endingIsRecorded() {
  if (fatalSignal) alarm(0);
}

void forgetCrash() {
  if (fatalSignal == 0) return;
  catchCrash(fatalSignal);
  fatalSignal = 0;
  HPDL_ORIGINAL(sigaction)(SIGALRM, &programsAlarm, nullptr);
  alarm(programsSeconds);
}

void carryOutEnding(Ending ending) {
  if (ending.kind == Ending::Exit) std::exit(ending.code);
  if (ending.kind == Ending::QuickExit) std::quick_exit(ending.code);
  if (ending.kind == Ending::ImmediateExit) _exit(ending.code);
  if (watcher != nullptr) watcher->exiting(128 + ending.code);
  if (relay != nullptr) relay->dying(ending.code);
  // The rank that crashed dies first, so that the core file and the launcher's message are about it.
  for (unsigned waited = 0; ending.rank != communicator().rank() && waited < 1000 * secondsInStep; waited++) {
    communicator().collect(Channel::Journal);
    usleep(1000);
  }
  die(ending.code);
}

HPDL_INTERPOSE(void, exit, (int status)) {
  if (endingOtherRanks) HPDL_ORIGINAL(_exit)(status);
  leave(Ending::Exit, status);
  original()(status);
}
HPDL_INTERPOSE(void, quick_exit, (int status)) {
  leave(Ending::QuickExit, status);
  original()(status);
}
HPDL_INTERPOSE(void, _exit, (int status)) {
  leave(Ending::ImmediateExit, status);
  if (context() == Context::Replicated) hooks::endJob();
  endOtherRanks(status, false);
  original()(status);
}
HPDL_ALIAS(_Exit, _exit);

} // namespace hpdl::io
