#include "memory/Extents.h"

#include "memory/LargeBlocks.h"
#include "memory/Pages.h"
#include "memory/Startup.h"
#include "memory/Statics.h"

#include <span>

namespace hpdl::memory {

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
