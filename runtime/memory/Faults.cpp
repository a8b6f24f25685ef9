#include "memory/Faults.h"

#include "base/Hooks.h"
#include "memory/Interpose.h"
#include "memory/WriteWatch.h"

#include <cerrno>
#include <csignal>
#include <sys/mman.h>

namespace hpdl::memory {
namespace {

using Action = struct sigaction;

bool catching = false;
/// What the program believes to be installed.
Action programs;

void passOn(siginfo_t *info, ucontext_t *stopped) {
  const Action action = programs;
  const bool wasSent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && wasSent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    // The instruction runs again, so the core file shows the program's own fault.
    const Action fatal{};
    HPDL_ORIGINAL(sigaction)(SIGSEGV, &fatal, nullptr);
    if (wasSent) raise(SIGSEGV);
    return;
  }
  if (action.sa_flags & SA_RESETHAND) programs = {};
  // With SIGSEGV blocked, a fault inside the handler would be fatal. Here it must be able to read closed
  // data.
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(SIGSEGV, info, stopped);
  else
    action.sa_handler(SIGSEGV);
}

void onFault(int, siginfo_t *info, void *state) {
  auto *stopped = static_cast<ucontext_t *>(state);
  const int error = errno;
  const bool handled = (info->si_code == SEGV_ACCERR &&
                        (WriteWatch::allowWrites(info->si_addr, 1) || hooks::faulted(info->si_addr))) ||
                       (info->si_code > 0 && abandonLoad(*stopped));
  errno = error;
  if (!handled) passOn(info, stopped);
}

void install() {
  Action ours{};
  ours.sa_sigaction = onFault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | (programs.sa_flags & SA_ONSTACK);
  HPDL_ORIGINAL(sigaction)(SIGSEGV, &ours, nullptr);
}

sighandler_t setHandler(sighandler_t handler, int flags) {
  Action wanted{}, previous{};
  wanted.sa_handler = handler;
  wanted.sa_flags = flags;
  sigaction(SIGSEGV, &wanted, &previous);
  return previous.sa_handler;
}

/// The kernel kills a thread that faults while SIGSEGV is blocked.
const sigset_t *sparingFaults(int how, const sigset_t *signals, sigset_t &copy) {
  if (!catching || !signals || how == SIG_UNBLOCK) return signals;
  copy = *signals;
  sigdelset(&copy, SIGSEGV);
  return &copy;
}

} // namespace

void catchFaults() {
  HPDL_ORIGINAL(sigaction)(SIGSEGV, nullptr, &programs);
  install();
  catching = true;
}

bool catchingFaults() { return catching; }

} // namespace hpdl::memory

using namespace hpdl::memory;

#pragma GCC visibility push(default)
extern "C" {

int sigaction(int number, const Action *wanted, Action *previous) noexcept {
  if (!catching) return HPDL_ORIGINAL(sigaction)(number, wanted, previous);
  Action copy = wanted ? *wanted : Action{};
  sigdelset(&copy.sa_mask, SIGSEGV);
  if (number != SIGSEGV) return HPDL_ORIGINAL(sigaction)(number, wanted ? &copy : nullptr, previous);
  if (previous) *previous = programs;
  if (wanted) {
    programs = copy;
    install();
  }
  return 0;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  if (catching && number == SIGSEGV) return setHandler(handler, SA_RESTART);
  return HPDL_ORIGINAL(signal)(number, handler);
}

/// What `signal` stands for under -std=c99 and its like.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  if (catching && number == SIGSEGV) return setHandler(handler, SA_RESETHAND | SA_NODEFER);
  return HPDL_ORIGINAL(__sysv_signal)(number, handler);
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *previous) noexcept {
  sigset_t copy;
  return HPDL_ORIGINAL(sigprocmask)(how, sparingFaults(how, signals, copy), previous);
}

int pthread_sigmask(int how, const sigset_t *signals, sigset_t *previous) noexcept {
  sigset_t copy;
  return HPDL_ORIGINAL(pthread_sigmask)(how, sparingFaults(how, signals, copy), previous);
}

/// A stack that suits the program's handler is too small for one that calls MPI, so the thread gets a larger
/// one.
int sigaltstack(const stack_t *wanted, stack_t *previous) noexcept {
  constexpr std::size_t size = std::size_t{1} << 20;
  if (!catching || !wanted || (wanted->ss_flags & SS_DISABLE) || wanted->ss_size >= size)
    return HPDL_ORIGINAL(sigaltstack)(wanted, previous);
  thread_local void *const stack =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  const stack_t larger{stack, wanted->ss_flags, size};
  return HPDL_ORIGINAL(sigaltstack)(stack == MAP_FAILED ? wanted : &larger, previous);
}

} // extern "C"
#pragma GCC visibility pop
