#include "base/Observer.h"

#include <map>
#include <mutex>
#include <set>

namespace hpdl::observe {

const Site &siteAt(Place place, SiteKind kind) {
  static auto &sites = *new std::map<std::tuple<int, SiteKind, std::string_view>, Site>;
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
