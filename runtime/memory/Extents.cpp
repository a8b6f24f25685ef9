#include "memory/Extents.h"

#include "memory/Abilities.h"
#include "memory/BlockTable.h"
#include "memory/PageSupply.h"
#include "memory/Pages.h"
#include "memory/Slabs.h"
#include "platform/AddressSpace.h"
#include "platform/Objects.h"
#include "platform/Sanitizers.h"

#include <mutex>
#include <span>
#include <string>
#include <utility>

namespace hpdl::memory {
namespace {

/// No program shifts a pointer by this many bytes.
constexpr Int farthest = Int{1} << 38;

Extent extentOf(const Block &block) {
  return {block.start, static_cast<std::int64_t>(block.size), true,
          block.size >= largeSize && abilities().ownPages,
          block.source == Block::Slab ? static_cast<std::int64_t>(slabs::slotSizeAt(block.start)) : 0};
}

/// The static variable that holds the byte at `address`; empty if there is none.
std::span<std::byte> findStatic(const void *address) {
  const ContextScope scope(Context::Runtime);
  static std::mutex mutex;
  static auto *const objects = new std::vector<platform::LoadedObject>;
  // Another library may be loaded where one was before.
  static auto *const tables = new std::map<std::pair<std::uintptr_t, std::string>, platform::Variables>;
  static std::uint64_t changes = 0;
  const std::uint64_t now = platform::loaderChanges();
  const std::lock_guard lock(mutex);
  if (std::exchange(changes, now) != now) {
    *objects = platform::loadedObjects();
    std::erase_if(*objects, [](const auto &object) { return object.isSystemLibrary(); });
  }
  const auto object = std::ranges::find_if(*objects, [&](const auto &one) { return one.holds(address); });
  if (object == objects->end()) return {};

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
  if (const std::optional<Block> block =
          slabs::contain(address) ? slabs::inSlot(address) : table::holding(address)) {
    if (address >= block->start + block->size) return std::nullopt;
    return extentOf(*block);
  }
  const std::span<std::byte> variable = findStatic(address);
  if (variable.empty()) return std::nullopt;
  const bool ownPages =
      (reinterpret_cast<std::uintptr_t>(variable.data()) | variable.size()) % pageSize() == 0;
  return Extent{variable.data(), std::ssize(variable), false, ownPages};
}

bool isInHeap(const void *address) {
  const auto at = reinterpret_cast<Int>(address);
  return abilities().fixedAddresses && at >= Int{platform::fixedSlabs} - farthest &&
         at < Int{platform::freshPagesEnd};
}

std::optional<Extent> findIsolated(const void *address) {
  if (!isAmongIsolated(address)) return std::nullopt;
  const std::optional<Block> block = table::near(address, isolationRadius);
  return block && isAmongIsolated(block->start) ? std::optional(extentOf(*block)) : std::nullopt;
}

Run zoneOf(Int address) {
  constexpr Int first = Int{platform::fixedSlabs} - farthest, last = Int{platform::fixedStackEnd} + farthest,
                end = Int{1} << 57;
  if (!abilities().fixedAddresses) return {0, end};
  // An executable that is not position-independent is at the bottom. The loader places the rest.
  if (address < farthest) return {0, farthest};
  if (address < first) return {farthest, first};
  if (address < Int{platform::fixedPages} - farthest) return {first, platform::fixedPages};
  return address < last ? Run{address - farthest, address + farthest} : Run{last, end};
}

void watch(const void *start) {
  if (slabs::contain(start))
    slabs::watch(start);
  else
    table::watch(start);
}

void releaseSlot(const void *start) { slabs::release(start, Disposal::Reuse); }

} // namespace hpdl::memory
