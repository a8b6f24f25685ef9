// The runtime starts before the program's constructors and ends after its destructors, because the program
// depends on this library. What start-up uses must be constant-initialised, or have an init_priority.
#include "base/Context.h"
#include "base/Hooks.h"
#include "checkpoint/Checkpoint.h"
#include "comm/World.h"
#include "io/Startup.h"
#include "memory/Startup.h"
#include "process/Job.h"
#include "profile/Observer.h"

#include <cerrno>
#include <pthread.h>

namespace hpdl {
namespace {

/// False in a program that runs MPI itself, and in a child made by fork.
bool inCharge = false;

enum class Mpi { Absent, Starting, Started } mpi = Mpi::Absent;

void startMpi(int ranks) {
  mpi = Mpi::Starting;
  world::start(ranks);
  mpi = Mpi::Started;
}

void leaveJob() {
  inCharge = false;
  job::setRunning(false);
}

[[gnu::constructor]] void startUp() {
  int ranks = job::launchedRanks();
  if (job::runsMpiItself()) return;
  inCharge = true;
  pthread_atfork(nullptr, nullptr, leaveJob);
  // Checkpoints need the sizes of allocations and the names of files, on one rank as on several.
  const bool saves = checkpoint::wanted();
  if (ranks == 1 && !saves) return observe::start();

  memory::prepare();
  serial::prepare();
  if (ranks != 1) startMpi(ranks);
  memory::start();
  const bool running = world::size() > 1 || saves;
  if (running) serial::start();
  job::hideLauncher();
  observe::start();
  setContext(Context::Replicated);
  job::setRunning(running);
  if (saves) checkpoint::start();
  errno = 0;
}

[[gnu::destructor]] void shutDown() {
  if (context() == Context::Replicated) serial::flushAtExit();
  job::end();
}

} // namespace

bool job::provideMpi() {
  if (inCharge && mpi == Mpi::Absent) {
    const ContextScope scope(Context::Runtime);
    static const bool wanted = programUsesMpi();
    if (wanted) startMpi(1);
  }
  return inCharge && mpi == Mpi::Started;
}

void job::end() {
  // A rank that exits on its own cannot wait for the others. The launcher ends them.
  if (!inCharge || (context() != Context::Replicated && context() != Context::Alone)) return;
  setContext(Context::Runtime);
  world::step({"the end of the program"});
  hooks::finish();
  checkpoint::finish();
  world::barrier();
  leaveJob();
  serial::stop();
  world::stop();
}

} // namespace hpdl
