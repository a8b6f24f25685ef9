#include "farm/Farm.h"

#include "execute/Program.h"
#include "farm/Agent.h"
#include "farm/Functions.h"
#include "farm/Rehearsal.h"
#include "farm/Runner.h"
#include "farm/Surroundings.h"
#include "hpdl/remote.h"
#include "io/Callers.h"
#include "platform/AddressSpace.h"
#include "platform/Objects.h"
#include "platform/Process.h"

#include <pthread.h>

namespace hpdl::farm {
namespace {

bool hasFunctions = false, isOn = false;
const std::string *workspace = nullptr;

/// Rank 0's, since a launcher need not pass the environment on to other hosts.
std::string setting(const char *name) {
  const char *value = std::getenv(name);
  const std::string text = value != nullptr ? value : "";
  return program().comm.size() > 1 ? program().comm.fromRoot(text) : text;
}

void becomeSubmitter() {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  startAgent(*workspace);
  // The functions of a library that is loaded later are no part of the build.
  functionsInBuild = functions().size();
  pthread_atfork(nullptr, nullptr, [] { isOn = isForkingRehearsal; });
  isOn = true;
}

} // namespace

void prepare() {
  const KeepErrno error;
  hasFunctions = platform::programNames("hpdl_remote_add");
  const bool isRunner = std::getenv(ticket::runnerVariable) != nullptr;
  if (isRunner && !hasFunctions) fail({}, "this program has no remote function, so it cannot be a worker");
  if (hasFunctions && (isRunner || std::getenv("HPDL_FARM") != nullptr)) build();
}

void start() {
  if (!hasFunctions) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  if (program().comm.size() > 1) program().comm.step({"the start of a program with remote functions"});
  const std::string scratch = setting(ticket::runnerVariable);
  workspace = new std::string(setting("HPDL_FARM"));
  if (scratch.empty() && workspace->empty()) return;
  noteFirstEnvironment();
  if (context() == Context::Alone) io::findPrivateCode();
  if (!scratch.empty()) {
    prepareRunner(scratch);
    platform::runBeforeMain(serveCalls);
  } else {
    platform::runBeforeMain(becomeSubmitter);
  }
}

void finish() {
  if (!std::exchange(isOn, false)) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  dismissAgent();
}

const char *placeWithoutTickets() {
  if (!isOn) return nullptr;
  if (platform::isInOpenMpRegion()) return "in an OpenMP region";
  if (!platform::isFirstThread()) return "on a thread other than the first";
  if (context() != Context::Alone && context() != Context::Replicated) return "by one rank alone";
  return runningTimeLoop != nullptr ? "in a time tile" : nullptr;
}

bool takesCalls() { return isOn && placeWithoutTickets() == nullptr; }

} // namespace hpdl::farm

int hpdl_farm_is_on() { return hpdl::farm::isOn; }
