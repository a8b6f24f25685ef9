#include "memory/Extents.h"

#include "memory/Abilities.h"
#include "memory/LargeBlocks.h"
#include "memory/Pages.h"
#include "platform/Objects.h"
#include "platform/Sanitizers.h"

#include <mutex>
#include <span>
#include <string>

namespace hpdl::memory {
namespace {

/// The static variable that holds the byte at `address`; empty if there is none.
std::span<std::byte> findStatic(const void *address) {
  const ContextScope scope(Context::Runtime);
  const std::optional<platform::LoadedObject> object = platform::objectHolding(address);
  if (!object || object->isSystemLibrary()) return {};

  static std::mutex mutex;
  // Another library may be loaded where one was before.
  static auto *const tables = new std::map<std::pair<std::uintptr_t, std::string>, platform::Variables>;
  const std::lock_guard lock(mutex);
  const auto [table, isNew] = tables->try_emplace({object->base, std::string(object->path)});
  if (isNew) table->second = platform::variablesOf(*object);

  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const auto below = table->second.lower_bound(number);
  if (below == table->second.end()) return {};
  auto *start = reinterpret_cast<std::byte *>(below->first);
  const std::size_t size = platform::withoutRedZone(start, below->second);
  return number - below->first < size ? std::span(start, size) : std::span<std::byte>();
}

} // namespace

std::optional<Extent> findExtent(const void *address) {
  std::optional<Block> block = large::holding(address);
  if (!block) block = small::holding(address);
  if (block) {
    const bool ownPages = block->size >= largeSize && abilities().ownPages;
    return Extent{block->start, static_cast<std::int64_t>(block->size), true, ownPages};
  }
  const std::span<std::byte> variable = findStatic(address);
  if (variable.empty()) return std::nullopt;
  const bool ownPages =
      (reinterpret_cast<std::uintptr_t>(variable.data()) | variable.size()) % pageSize() == 0;
  return Extent{variable.data(), std::ssize(variable), false, ownPages};
}

void watch(const void *start) {
  if (small::startingAt(start))
    small::watch(start);
  else
    large::watch(start);
}

} // namespace hpdl::memory
