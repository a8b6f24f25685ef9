#include "observe/Observer.h"

#include "observe/Profile.h"

#include <cstdlib>
#include <filesystem>
#include <map>

namespace hpdl::observe {
namespace {

struct Setting {
  const char *variable;
  std::unique_ptr<Observer> (*make)(const std::filesystem::path &);
};

constexpr Setting settings[] = {{"HPDL_PROFILE", makeProfile}};

/// Before the program can change its folder or its environment.
[[gnu::constructor]] void readSettings() { observers(); }

} // namespace

// Nothing here is destroyed, because directives may run in the program's last destructor.
const std::vector<std::unique_ptr<Observer>> &observers() {
  static const auto *const all = [] {
    auto *made = new std::vector<std::unique_ptr<Observer>>;
    for (const Setting &setting : settings)
      if (const char *path = std::getenv(setting.variable); path != nullptr && *path != '\0') {
        std::error_code error;
        const std::filesystem::path absolute = std::filesystem::absolute(path, error);
        made->push_back(setting.make(error ? path : absolute));
      }
    return made;
  }();
  return *all;
}

const Site &siteAt(Place place, std::string_view kind) {
  static auto &sites = *new std::map<std::tuple<int, std::string_view, std::string_view>, Site>;
  return sites.try_emplace({place.line, kind, place.file}, Site{place, kind}).first->second;
}

} // namespace hpdl::observe
