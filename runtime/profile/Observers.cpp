#include "profile/Observers.h"

#include "platform/Machine.h"
#include "profile/Profile.h"
#include "profile/Trace.h"

#include <cstdlib>
#include <filesystem>
#include <pthread.h>
#include <utility>

namespace hpdl::observe {
namespace {

struct Setting {
  const char *variable;
  std::unique_ptr<Observer> (*make)(Communicator &, const std::filesystem::path &);
};

// The profile comes last, so that its clock does not count the opening of a trace.
constexpr Setting settings[] = {{"HPDL_TRACE", makeTrace}, {"HPDL_PROFILE", makeProfile}};

/// A launcher need not pass the environment on to other nodes.
std::string pathOfRoot(Communicator &comm, const char *variable) {
  const char *value = std::getenv(variable);
  std::string path = value == nullptr ? "" : value;
  // The program may change its folder.
  std::error_code error;
  if (const auto absolute = std::filesystem::absolute(path, error); !error) path = absolute;
  return comm.fromRoot(path);
}

} // namespace

void start(Communicator &comm) {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  static auto &all = *new std::vector<Observer *>;
  for (const Setting &setting : settings)
    if (const std::string path = pathOfRoot(comm, setting.variable); !path.empty()) {
      ticks = platform::hasSteadyCycles() ? platform::cycles : platform::monotonicTime;
      all.push_back(setting.make(comm, path).release());
    }
  if (all.empty()) return;
  ObserverLock::observers = all;
  pthread_atfork(nullptr, nullptr, [] { observing = false; });
  observing = true;
}

std::vector<std::string> &servedProfiles() {
  static auto &all = *new std::vector<std::string>;
  return all;
}

void finish() {
  if (!observing.exchange(false)) return;
  std::span<Observer *const> all;
  {
    const ObserverLock lock;
    all = std::exchange(ObserverLock::observers, {});
  }
  for (auto observer = all.rbegin(); observer != all.rend(); ++observer) (*observer)->finish();
}

} // namespace hpdl::observe
