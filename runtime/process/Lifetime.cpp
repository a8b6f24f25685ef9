// The runtime starts before the program's constructors and ends after its destructors, because the program
// depends on this library.
#include "loop/Hooks.h"
#include "memory/Startup.h"
#include "process/Context.h"
#include "process/Job.h"
#include "transport/World.h"

#include <cerrno>
#include <pthread.h>

namespace hpdl {
namespace {

/// False in a program that runs MPI itself, and in a child made by fork.
bool inCharge = false;

void leaveJob() {
  inCharge = false;
  job::setRunning(false);
}

[[gnu::constructor]] void startUp() {
  int ranks = job::launchedRanks();
  if (job::runsMpiItself()) return;
  inCharge = true;
  pthread_atfork(nullptr, nullptr, leaveJob);
  if (ranks == 1) return;

  memory::prepare();
  world::start(ranks);
  memory::start();
  job::hideLauncher();
  setContext(Context::Replicated);
  job::setRunning(world::size() > 1);
  errno = 0;
}

[[gnu::destructor]] void shutDown() {
  if (!inCharge) return;
  setContext(Context::Runtime);
  world::step({"the end of the program"});
  hooks::finish();
  world::barrier();
  leaveJob();
  world::stop();
}

} // namespace
} // namespace hpdl
