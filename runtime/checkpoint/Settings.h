// What a step may change in the process itself: the current folder, the umask, the floating-point modes and
// flags, the parameters of drand48, the locale and the environment.
#pragma once

#include "checkpoint/Outputs.h"

namespace hpdl::checkpoint {

/// Names and values. docs/reference/checkpoint-format.md lists the names.
using SettingChanges = std::vector<std::pair<std::string, std::string>>;

class Settings {
public:
  /// As they are now.
  explicit Settings(const Outputs &outputs);

  /// What turns the earlier ones into these.
  SettingChanges since(const Settings &earlier) const;
  /// On every rank. Throws if it cannot.
  static void apply(const SettingChanges &changes, const Outputs &outputs);

private:
  std::map<std::string, std::string> values_;
};

} // namespace hpdl::checkpoint
