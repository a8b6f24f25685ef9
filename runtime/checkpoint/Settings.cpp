#include "checkpoint/Settings.h"

#include "comm/Packing.h"
#include "platform/FloatingPoint.h"
#include "platform/Generators.h"

#include <algorithm>
#include <clocale>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::checkpoint {

static std::string bytesOf(const auto &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

Settings::Settings(const Outputs &outputs) {
  const mode_t mask = umask(077);
  umask(mask);
  values_ = {{"folder", outputs.nameOf(AT_FDCWD, ".", true)},
             {"umask", std::to_string(mask)},
             {"modes", bytesOf(platform::floatingPointModes())},
             {"congruence", bytesOf(platform::congruence())},
             {"flags", std::to_string(std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT))},
             {"locale", std::setlocale(LC_ALL, nullptr)}};
  for (char **entry = environ; entry != nullptr && *entry != nullptr; entry++) {
    const std::string_view text = *entry, name = text.substr(0, text.find('='));
    // MPI sets its own, for one job.
    if (name != text && !name.starts_with("OMPI_") && !name.starts_with("OPAL_") && !name.starts_with("PMI"))
      values_.try_emplace(std::string("$").append(name), text.substr(name.size() + 1));
  }
}

SettingChanges Settings::since(const Settings &earlier) const {
  SettingChanges changes;
  std::ranges::set_difference(values_, earlier.values_, std::back_inserter(changes));
  for (const auto &[name, value] : earlier.values_)
    if (!values_.contains(name)) changes.emplace_back("unset", name.substr(1));
  return changes;
}

void Settings::apply(const SettingChanges &changes, const Outputs &outputs) {
  for (const auto &[name, value] : changes) {
    if (name.starts_with('$')) setenv(&name[1], value.c_str(), 1);
    if (name == "unset") unsetenv(value.c_str());
    if (name == "umask") umask(std::stoi(value));
    if (name == "congruence")
      platform::setRandomState(platform::randomState(), Reader(value).get<platform::Congruence>());
    if (name == "modes") {
      const auto modes = Reader(value).get<femode_t>();
      fesetmode(&modes);
    }
    if (name == "flags") {
      std::feclearexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
      fesetexcept(std::stoi(value));
    }
    if ((name == "folder" && chdir(outputs.pathOf(value).c_str()) != 0) ||
        (name == "locale" && std::setlocale(LC_ALL, value.c_str()) == nullptr))
      throw Refusal(
          std::string("cannot go back to the ").append(name).append(" of the save, ").append(value));
  }
}

} // namespace hpdl::checkpoint
