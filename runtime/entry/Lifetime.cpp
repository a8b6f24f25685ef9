// The runtime starts before the program's constructors and ends after its destructors, because the program
// depends on this library. What start-up uses must be constant-initialised, or have an init_priority.
#include "base/Context.h"
#include "base/Hooks.h"
#include "checkpoint/Checkpoint.h"
#include "comm/MpiCommunicator.h"
#include "entry/Launcher.h"
#include "entry/Strategies.h"
#include "execute/Program.h"
#include "fftw/Plans.h"
#include "io/Setup.h"
#include "memory/Abilities.h"
#include "platform/SelfTest.h"
#include "profile/Observers.h"

#include <cerrno>
#include <pthread.h>

namespace hpdl {
namespace {

/// False in a program that runs MPI itself, and in a child made by fork.
bool inCharge = false;

/// It is never destroyed, because directives may run in the last destructor of the process.
MpiCommunicator *comm = nullptr;

enum class Mpi { Absent, Starting, Started } mpi = Mpi::Absent;

void startMpi(int ranks) {
  mpi = Mpi::Starting;
  comm->initialise(ranks);
  mpi = Mpi::Started;
}

void leaveJob() {
  inCharge = false;
  setRunning(false);
}

[[gnu::constructor]] void startUp() {
  comm = new MpiCommunicator;
  processProgram = new Program(*comm, strategies);
  int ranks = job::launchedRanks();
  if (job::runsMpiItself()) return;
  inCharge = true;
  pthread_atfork(nullptr, nullptr, leaveJob);
  // Checkpoints need the sizes of allocations and the names of files, on one rank as on several.
  const bool saves = checkpoint::wanted();
  if (ranks == 1 && !saves) return observe::start(*comm);

  if (const char *need = platform::brokenAssumption())
    fail({}, std::string("this system is not supported: the runtime needs ") + need);
  memory::prepare();
  io::prepare(*comm);
  if (ranks != 1) startMpi(ranks);
  memory::start(*comm);
  fftw::start(*comm);
  const bool running = comm->size() > 1 || saves;
  if (running) io::start();
  job::hideLauncher();
  observe::start(*comm);
  setContext(Context::Replicated);
  setRunning(running);
  if (saves) checkpoint::start();
  errno = 0;
}

[[gnu::destructor]] void shutDown() {
  if (context() == Context::Replicated) io::flushAtExit();
  hooks::endJob();
}

} // namespace

bool hooks::provideMpi() {
  if (inCharge && mpi == Mpi::Absent) {
    const ContextScope scope(Context::Runtime);
    static const bool wanted = job::programUsesMpi();
    if (wanted) startMpi(1);
  }
  return inCharge && mpi == Mpi::Started;
}

void hooks::endJob() {
  // A rank that exits on its own cannot wait for the others. The launcher ends them.
  if (!inCharge || (context() != Context::Replicated && context() != Context::Alone)) return;
  setContext(Context::Runtime);
  comm->step({"the end of the program"});
  for (Array *array : program().arrays.spread()) array->unprotect();
  observe::finish();
  checkpoint::finish();
  comm->barrier();
  leaveJob();
  io::stop();
  comm->finalise();
}

} // namespace hpdl
