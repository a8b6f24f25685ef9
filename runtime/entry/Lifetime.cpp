// The runtime starts before the program's constructors and ends after its destructors, because the program
// depends on this library. For those of other libraries, see runtime/first. What start-up uses must be
// constant-initialised, or have an init_priority.
#include "base/Context.h"
#include "base/Hash.h"
#include "base/Hooks.h"
#include "checkpoint/Checkpoint.h"
#include "comm/Bridge.h"
#include "comm/MpiCommunicator.h"
#include "coupled/Coupled.h"
#include "entry/InputRelay.h"
#include "entry/Launcher.h"
#include "entry/Strategies.h"
#include "execute/Program.h"
#include "farm/Farm.h"
#include "fftw/Plans.h"
#include "io/Exits.h"
#include "io/Setup.h"
#include "io/Signals.h"
#include "memory/Abilities.h"
#include "memory/ProgramsAllocator.h"
#include "memory/Scratch.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "platform/SelfTest.h"
#include "profile/Observers.h"

#include <cerrno>
#include <cfenv>
#include <cstring>
#include <netdb.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace hpdl {
namespace {

/// False in a program that runs MPI itself, and in a child made by fork.
bool inCharge = false;

/// It is never destroyed, because directives may run in the last destructor of the process.
MpiCommunicator *comm = nullptr;

/// Checkpoints and HPDL_MEMORY need to know the program's allocations, on one rank as on several.
bool runsOnOneRank = false;

enum class MpiState { Absent, Starting, Started, Ending, Ended } mpi = MpiState::Absent;

/// srun goes on giving input to the other ranks when rank 0 is alone, so they have to stay.
bool bySrun = false;

void startMpi() {
  mpi = MpiState::Starting;
  comm->initialise(coupled::identity());
  mpi = MpiState::Started;
}

void abortJob(int status, bool hasCrashed) {
  if (!inCharge || mpi != MpiState::Started) return;
  // Hydra also ends the job if the rank is left to write its core file, though with a status of its own.
  rlimit core{};
  if (hasCrashed && !bySrun && getrlimit(RLIMIT_CORE, &core) == 0 && core.rlim_cur != 0) return;
  if (hasCrashed)
    printMessage({}, "rank " + std::to_string(comm->rank()) + " has crashed: " + strsignal(status - 128));
  job::settleOutput();
  comm->abortThroughMpi(status);
}

void joinOtherRanks(const job::Launch &launch) {
  startMpi();
  if (comm->size() == 1 && bridge == nullptr && !launch.signOfOthers.empty())
    fail({}, "a launcher has started several ranks (" + launch.signOfOthers +
                 "), but MPI sees one; use the launcher of the MPI library that hpdl was built with, or give "
                 "srun that library's --mpi option");
  // UCX installs handlers when it is loaded, whatever is there.
  io::catchCrashSignals();
  bySrun = launch.bySrun;
  if (bySrun && (!comm->isRoot() || coupled::identity() != 0)) job::drainInputFromSrun();
  if (job::mustHearOfFailures()) io::endOtherRanksBy(abortJob);
}

void endMpi() {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  if (mpi != MpiState::Started) return;
  mpi = MpiState::Ending;
  comm->finalise();
  mpi = MpiState::Ended;
}

/// They run in each call that an iteration makes, and no footprint has what they do.
bool hasHooksForCalls() {
  return std::ranges::any_of(std::array{"__cyg_profile_func_enter", "__cyg_profile_func_exit"},
                             [](auto name) {
                               const auto object = platform::objectHolding(platform::definitionOf(name));
                               return object && object->name.empty();
                             });
}

void leaveJob() {
  inCharge = false;
  setRunning(false);
}

[[gnu::constructor]] void startUp() {
  comm = new MpiCommunicator;
  processProgram = new Program(*comm, strategies);
  const job::Launch launch = job::findLaunch();
  if (job::runsMpiItself()) return;
  job::clearDescriptorsOfHydra();
  job::relayInputFromFaultyLauncher();
  inCharge = true;
  farm::prepare();
  pthread_atfork(nullptr, nullptr, leaveJob);
  const bool keepsCheckpoints = checkpoint::wanted();
  runsOnOneRank = keepsCheckpoints || memory::scratch::isWanted();
  if (launch.hasLauncher) io::noteLauncher();
  if (launch.ranks == 1 && !runsOnOneRank) {
    job::hideLauncher();
    observe::start(*comm);
    return farm::start();
  }

  if (const char *need = platform::brokenAssumption())
    fail({}, std::string("this system is not supported: the runtime needs ") + need);
  memory::prepare();
  io::prepare(*comm);
  if (memory::scratch::isWanted()) io::withRuntimeDescriptors(memory::scratch::open);
  if (launch.ranks != 1) io::withRuntimeDescriptors([&] { joinOtherRanks(launch); });
  if (bridge != nullptr) {
    runsOnOneRank = true;
    // A served program looks after the blocks of its arguments one by one.
    program().arrays.separationsLeft = 0;
    coupled::start({.usesMpi = job::programUsesMpi(), .keepsCheckpoints = keepsCheckpoints});
  }
  memory::start(*comm);
  memory::scratch::start();
  fftw::start(*comm);
  const bool running = comm->size() > 1 || runsOnOneRank;
  if (running) io::start();
  job::hideLauncher();
  observe::start(*comm);
  setContext(Context::Replicated);
  setRunning(running);
  job::sharesMpiWorld = comm->size() > 1;
  if (keepsCheckpoints) checkpoint::start();
  if (comm->size() > 1) {
    const ContextScope scope(Context::Runtime);
    program().governor.start();
    if (comm->unite(memory::programsNewHasState()) != 0)
      hooks::continueAlone("has an operator new that changes its variables");
    if (hasHooksForCalls()) hooks::continueAlone("has its own hooks for -finstrument-functions");
  }
  farm::start();
  // What starting MPI has left behind is not the program's.
  errno = h_errno = 0;
  std::feclearexcept(FE_ALL_EXCEPT);
}

[[gnu::destructor]] void shutDown() {
  farm::finish();
  if (context() == Context::Replicated) io::flushAtExit();
  const bool inStep = inCharge && context() == Context::Replicated;
  hooks::endJob();
  // The destructors that remain, such as those of a library loaded by dlopen, must act once.
  if (inStep && !comm->isRoot()) _exit(0);
}

} // namespace

bool hooks::provideMpi() {
  if (inCharge && mpi == MpiState::Absent) {
    const ContextScope scope(Context::Runtime);
    static const bool wanted = job::programUsesMpi();
    if (wanted) startMpi();
  }
  return inCharge && (mpi == MpiState::Started || mpi == MpiState::Ended);
}

void hooks::continueAlone(const std::string &action, Mpi ending) {
  coupled::continueAlone(action, ending == Mpi::End);
  if (comm->size() > 1) {
    const RuntimeCall call;
    comm->step({"a call that needs one rank"}, hashOf(action));
    call->errors.agreeOnErrno(call.error());
    call->errors.agreeOnFlags();
    call->arrays.gatherAll(observe::siteAt(call->place(), observe::SiteKind::Call));
    call->arrays.dropAll();
    observe::finish();
    io::printNote(call->place(),
                  "the program " + action + ", so rank 0 goes on alone and no more loops are shared");
    checkpoint::noteAlone();
    comm->barrier();
    comm->dissolve();
    if (!comm->isRoot()) {
      leaveJob();
      io::stop();
      comm->finalise();
      job::finishDraining();
      _exit(0);
    }
    if (!job::programUsesMpi() && !bySrun && bridge == nullptr) endMpi();
    platform::useLaunchersCores();
  }
  if (ending == Mpi::End) endMpi();
  setRunning(runsOnOneRank);
  io::deliverPendingSignals();
}

void hooks::endJob() {
  // A rank that exits on its own cannot wait for the others. The launcher ends them.
  if (!inCharge || (context() != Context::Replicated && context() != Context::Alone)) return;
  setContext(Context::Runtime);
  comm->step({"the end of the program"});
  for (Array *array : program().arrays.spread()) array->unprotect();
  if (const std::string note = program().governor.note(); !note.empty()) io::printNote({}, note);
  coupled::dismissServers();
  observe::finish();
  checkpoint::finish();
  coupled::leaveCaller();
  comm->barrier();
  leaveJob();
  io::stop();
  comm->finalise();
  job::finishDraining();
}

} // namespace hpdl
