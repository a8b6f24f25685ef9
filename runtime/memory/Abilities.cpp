#include "memory/Abilities.h"

#include "memory/Faults.h"
#include "memory/Heaps.h"
#include "memory/Pages.h"
#include "memory/SanitizerBlocks.h"
#include "platform/AddressSpace.h"
#include "platform/Process.h"
#include "platform/Sanitizers.h"

#include <csignal>
#include <cstdlib>
#include <string>
#include <sys/mman.h>
#include <thread>

namespace hpdl::memory {
namespace {

Abilities agreed;
const Communicator *job = nullptr;
long threadsBeforeMpi = 0, threadsOfMpi = 0, ownThreads = 0;

long threadCount() {
  const ContextScope scope(Context::Runtime);
  return platform::threadCount();
}

/// What peek and poke need.
bool canReachProtectedPages() {
  void *page = mmap(nullptr, pageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const bool reached = platform::writeProtected("", page, 1);
  munmap(page, pageSize());
  return reached;
}

bool wantsLazyClosing() {
  const char *setting = std::getenv("HPDL_CLOSE");
  const std::string choice = setting && *setting ? setting : "lazy";
  if (choice != "lazy" && choice != "eager")
    fail({}, "HPDL_CLOSE is '" + choice + "'; it must be 'lazy' or 'eager'");
  return choice == "lazy";
}

} // namespace

void prepare() {
  if (platform::underSanitizer()) recordSanitizerBlocks();
  // These tools keep their own records of the address space, and check only the blocks of their own
  // allocator.
  const bool fixedAddresses = !platform::underSanitizer() && !platform::underValgrind();
  startHeaps(fixedAddresses);
  if (fixedAddresses) platform::useFixedStack();
  threadsBeforeMpi = threadCount();
}

void start(Communicator &comm) {
  job = &comm;
  threadsOfMpi = threadCount() - threadsBeforeMpi;
  // These tools report every fault as the program's own.
  const bool mayFault =
      !platform::underSanitizer() && !platform::underValgrind() && !platform::underDebugger();
  if (mayFault) catchFaults();

  const Abilities mine{!platform::underSanitizer(),
                       wantsLazyClosing() && mayFault && canReachProtectedPages(), hasFixedAddresses()};
  agreed = comm.reduce(mine, [](Abilities a, Abilities b) {
    return Abilities{a.ownPages && b.ownPages, a.protection && b.protection,
                     a.fixedAddresses && b.fixedAddresses};
  });
}

const Abilities &abilities() { return agreed; }

bool hasOtherRanks() { return job != nullptr && job->size() > 1; }

void startOwnThread(std::function<void()> work) {
  const ContextScope scope(Context::Runtime);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([work = std::move(work)] {
    setContext(Context::Runtime);
    work();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ++ownThreads;
}

bool canProtect() { return agreed.protection; }

bool programHasThreads() { return threadCount() != threadsOfMpi + ownThreads + 1; }

} // namespace hpdl::memory
