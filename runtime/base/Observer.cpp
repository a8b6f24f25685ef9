#include "base/Observer.h"

#include <ctime>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <set>

namespace hpdl::observe {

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

} // namespace hpdl::observe
