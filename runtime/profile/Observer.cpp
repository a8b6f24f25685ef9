#include "profile/Observer.h"

#include "comm/World.h"
#include "io/Calls.h"
#include "profile/Profile.h"
#include "profile/Trace.h"

#include <cstdlib>
#include <ctime>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <pthread.h>
#include <set>
#include <utility>

namespace hpdl::observe {
namespace {

struct Setting {
  const char *variable;
  std::unique_ptr<Observer> (*make)(const std::filesystem::path &);
};

// The profile comes last, so that its clock does not count the opening of a trace.
constexpr Setting settings[] = {{"HPDL_TRACE", makeTrace}, {"HPDL_PROFILE", makeProfile}};

/// The kernel keeps time by the cycle counter only if that runs evenly, and alike on all cores.
bool kernelTrustsCycles() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

/// A launcher need not pass the environment on to other nodes.
std::string pathOfRoot(const char *variable) {
  const char *value = std::getenv(variable);
  std::string path = value == nullptr ? "" : value;
  // The program may change its folder.
  std::error_code error;
  if (const auto absolute = std::filesystem::absolute(path, error); !error) path = absolute;
  std::uint64_t length = path.size();
  world::broadcast(std::as_writable_bytes(std::span(&length, 1)), 0);
  path.resize(length);
  world::broadcast(std::as_writable_bytes(std::span(path)), 0);
  return path;
}

} // namespace

Time now() {
  // The runtime's own clock_gettime first asks who is calling.
  static const auto read = reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  timespec time{};
  read(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

const Site &siteAt(Place place, std::string_view kind) {
  static auto &sites = *new std::map<std::tuple<int, std::string_view, std::string_view>, Site>;
  static std::mutex mutex;
  place.file = intern(place.file)->c_str();
  const std::scoped_lock lock(mutex);
  return sites.try_emplace({place.line, kind, place.file}, Site{place, kind, sites.size()}).first->second;
}

const std::string *intern(std::string_view text) {
  static auto &texts = *new std::set<std::string, std::less<>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto known = texts.find(text);
  return &*(known != texts.end() ? known : texts.emplace(text).first);
}

void start() {
  const serial::KeepErrno error;
  const ContextScope scope(Context::Runtime);
  static auto &all = *new std::vector<Observer *>;
  for (const Setting &setting : settings)
    if (const std::string path = pathOfRoot(setting.variable); !path.empty()) {
      ticksAreCycles = kernelTrustsCycles();
      all.push_back(setting.make(path).release());
    }
  if (all.empty()) return;
  Audience::observers = all;
  pthread_atfork(nullptr, nullptr, [] { observing = false; });
  observing = true;
}

void finish() {
  if (!observing.exchange(false)) return;
  std::span<Observer *const> all;
  {
    const Audience audience;
    all = std::exchange(Audience::observers, {});
  }
  for (auto observer = all.rbegin(); observer != all.rend(); ++observer) (*observer)->finish();
}

} // namespace hpdl::observe
