#include "memory/Faults.h"

#include "base/Context.h"
#include "base/Hooks.h"
#include "memory/Pages.h"
#include "memory/PassingPages.h"
#include "memory/WriteWatch.h"
#include "memory/Zeros.h"
#include "platform/Interpose.h"
#include "platform/Process.h"

#include <cerrno>
#include <csignal>
#include <sys/mman.h>

namespace hpdl::memory {
namespace {

using Action = struct sigaction;

bool catching = false;
/// What the program believes to be installed.
Action programs;

void passOn(siginfo_t *info, void *stopped) {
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

void onFault(int, siginfo_t *info, void *stopped) {
  const int error = errno;
  const bool handled =
      (info->si_code == SEGV_ACCERR && (WriteWatch::allowWrites(info->si_addr, 1) ||
                                        fillAdvanced(info->si_addr) || hooks::faulted(info->si_addr))) ||
      (info->si_code > 0 && platform::abandonGuardedLoad(stopped));
  if (!handled && info->si_code > 0 && checkAccess) checkAccess(info->si_addr);
  if (!handled && info->si_code > 0 && PassingPages::reportUse && PassingPages::mayHaveHeld(info->si_addr))
    PassingPages::reportUse();
  errno = error;
  if (!handled) passOn(info, stopped);
}

void install() {
  Action ours{};
  ours.sa_sigaction = onFault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | (programs.sa_flags & SA_ONSTACK);
  HPDL_ORIGINAL(sigaction)(SIGSEGV, &ours, nullptr);
}

/// The kernel kills a thread that faults while SIGSEGV is blocked.
const sigset_t *sparingFaults(int how, const sigset_t *signals, sigset_t *previous, sigset_t &copy) {
  // It also fails to write to a protected page, where this takes the fault.
  if (previous) *reinterpret_cast<volatile char *>(previous) = *reinterpret_cast<volatile char *>(previous);
  if (!catching || !signals || how == SIG_UNBLOCK) return signals;
  copy = *signals;
  sigdelset(&copy, SIGSEGV);
  return &copy;
}

constexpr std::size_t signalStackSize = std::size_t{1} << 20;
/// The program has not asked for the signal stack that this thread has.
[[gnu::tls_model("initial-exec")]] thread_local bool stackIsOurs = false;

stack_t largeStack(int flags) {
  thread_local void *const stack =
      mmap(nullptr, signalStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  return {stack, flags, signalStackSize};
}

bool loadThroughKernel(const void *from, void *to, std::size_t size) {
  const KeepErrno error;
  const auto load = [&] { return platform::readWithoutFaulting(from, to, size); };
  const auto open = [&](std::size_t offset) {
    return canProtect() && hooks::faulted(static_cast<const std::byte *>(from) + offset);
  };
  return load() || (open(0) && load()) || (open(size - 1) && load());
}

} // namespace

void catchFaults() {
  HPDL_ORIGINAL(sigaction)(SIGSEGV, nullptr, &programs);
  install();
  catching = true;
}

bool tryLoad(const void *from, void *to, std::size_t size) {
  if (from == nullptr) return false;
  if constexpr (platform::hasGuardedLoad)
    if (catching) return platform::guardedLoad(from, to, size);
  return loadThroughKernel(from, to, size);
}

bool interceptAction(int number, Action *wanted, Action *previous) {
  if (!catching) return false;
  if (wanted) sigdelset(&wanted->sa_mask, SIGSEGV);
  if (number != SIGSEGV) return false;
  if (previous) *previous = programs;
  if (wanted) {
    programs = *wanted;
    install();
  }
  return true;
}

HPDL_INTERPOSE(int, sigprocmask, (int how, const sigset_t *signals, sigset_t *previous)) {
  sigset_t copy;
  return original()(how, sparingFaults(how, signals, previous, copy), previous);
}

HPDL_INTERPOSE(int, pthread_sigmask, (int how, const sigset_t *signals, sigset_t *previous)) {
  sigset_t copy;
  return original()(how, sparingFaults(how, signals, previous, copy), previous);
}

void provideSignalStack() {
  const stack_t stack = largeStack(0);
  if (stack.ss_sp != MAP_FAILED) stackIsOurs = HPDL_ORIGINAL(sigaltstack)(&stack, nullptr) == 0;
}

/// A stack that suits the program's handler is too small for one that calls MPI, so the thread gets a larger
/// one.
HPDL_INTERPOSE(int, sigaltstack, (const stack_t *wanted, stack_t *previous)) {
  const bool isSmall =
      catching && wanted && !(wanted->ss_flags & SS_DISABLE) && wanted->ss_size < signalStackSize;
  const stack_t larger = isSmall ? largeStack(wanted->ss_flags) : stack_t{MAP_FAILED, 0, 0};
  if (original()(larger.ss_sp == MAP_FAILED ? wanted : &larger, previous) != 0) return -1;
  if (previous && stackIsOurs) *previous = {nullptr, SS_DISABLE, 0};
  if (wanted) stackIsOurs = false;
  return 0;
}

} // namespace hpdl::memory
