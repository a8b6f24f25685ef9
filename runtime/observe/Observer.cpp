#include "observe/Observer.h"

#include "observe/Profile.h"
#include "observe/Trace.h"
#include "transport/World.h"

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <dlfcn.h>
#include <filesystem>
#include <map>
#include <mutex>
#include <pthread.h>
#include <set>

namespace hpdl::observe {
namespace {

struct Setting {
  const char *variable;
  std::unique_ptr<Observer> (*make)(const std::filesystem::path &);
};

// The profile comes last, so that its clock does not count the opening of a trace.
constexpr Setting settings[] = {{"HPDL_TRACE", makeTrace}, {"HPDL_PROFILE", makeProfile}};

// Nothing here is destroyed, because directives may run in the program's last destructor.
std::vector<std::unique_ptr<Observer>> *all = nullptr;
std::mutex eventMutex;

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
  const ContextScope scope(Context::Runtime);
  all = new std::vector<std::unique_ptr<Observer>>;
  for (const Setting &setting : settings)
    if (const std::string path = pathOfRoot(setting.variable); !path.empty())
      all->push_back(setting.make(path));
  errno = 0;
  if (all->empty()) return;
  pthread_atfork(nullptr, nullptr, [] { observing = false; });
  observing = true;
}

void finish() {
  if (const std::scoped_lock lock(eventMutex); !observing.exchange(false)) return;
  for (auto observer = all->rbegin(); observer != all->rend(); ++observer) (*observer)->finish();
}

Audience::Audience() : error_(errno), scope_(Context::Runtime) { eventMutex.lock(); }

Audience::~Audience() {
  eventMutex.unlock();
  errno = error_;
}

std::span<const std::unique_ptr<Observer>> Audience::observers() const {
  if (!active()) return {};
  return *all;
}

} // namespace hpdl::observe
