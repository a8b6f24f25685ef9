// The executable and the shared libraries that are loaded.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace hpdl {

struct LoadedObject {
  /// The file's name without its folder; empty for the executable.
  std::string_view name;
  /// The names of its dynamic symbols, each followed by a zero byte.
  std::string_view symbolNames;
  std::uintptr_t start = UINTPTR_MAX, end = 0;
  /// The part that the loader made read-only after relocating it.
  std::uintptr_t sealedStart = 0, sealedEnd = 0;

  bool holds(const void *address) const {
    auto at = reinterpret_cast<std::uintptr_t>(address);
    return start <= at && at < end;
  }
};

std::vector<LoadedObject> loadedObjects();

} // namespace hpdl
