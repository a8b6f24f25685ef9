#include "memory/SmallBlocks.h"

#include <atomic>
#include <cstdint>
#include <cstring>
#include <sys/mman.h>

namespace hpdl::memory::small {
namespace {

using Granule = std::uintptr_t;
constexpr std::size_t granuleSize = 16;
constexpr Granule granulesPerRegion = Granule{1} << 26;
constexpr Granule regionCount = (Granule{1} << 48) / granuleSize / granulesPerRegion;

// The low bits of a block's last shadow byte count its bytes in that granule. All bytes in between are 0.
constexpr std::uint8_t startsHere = 0x80, isWatched = 0x40, tailMask = 0x1f;

std::atomic<std::uint8_t *> regions[regionCount];

Granule granuleOf(const void *address) { return reinterpret_cast<std::uintptr_t>(address) / granuleSize; }

std::uint8_t *shadow(Granule granule) {
  if (granule / granulesPerRegion >= regionCount) return nullptr;
  std::uint8_t *region = regions[granule / granulesPerRegion].load(std::memory_order_acquire);
  return region ? region + granule % granulesPerRegion : nullptr;
}

/// Only the first thread adds blocks, so no two threads make a region.
std::uint8_t *makeShadow(Granule granule) {
  if (std::uint8_t *mark = shadow(granule)) return mark;
  if (granule / granulesPerRegion >= regionCount) return nullptr;
  void *region = mmap(nullptr, granulesPerRegion, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region == MAP_FAILED) return nullptr;
  madvise(region, granulesPerRegion, MADV_NOHUGEPAGE);
  regions[granule / granulesPerRegion].store(static_cast<std::uint8_t *>(region), std::memory_order_release);
  return shadow(granule);
}

std::uint8_t markAt(Granule granule) {
  const std::uint8_t *mark = shadow(granule);
  return mark ? *mark : 0;
}

/// Whether the aligned group of eight granules around this one has no mark.
bool groupIsBlank(Granule granule) {
  std::uint64_t group = 0;
  if (const std::uint8_t *marks = shadow(granule & ~Granule{7})) std::memcpy(&group, marks, sizeof group);
  return group == 0;
}

Block blockAt(Granule first) {
  Granule last = first;
  while (!(markAt(last) & tailMask)) last = groupIsBlank(last) ? (last | 7) + 1 : last + 1;
  return {reinterpret_cast<std::byte *>(first * granuleSize),
          (last - first) * granuleSize + (markAt(last) & tailMask), (markAt(first) & isWatched) != 0};
}

} // namespace

bool add(void *start, std::size_t size) {
  std::uint8_t *first = makeShadow(granuleOf(start));
  std::uint8_t *last = makeShadow(granuleOf(start) + (size - 1) / granuleSize);
  if (!first || !last) return false;
  *last = (size - 1) % granuleSize + 1;
  *first |= startsHere;
  return true;
}

void remove(const Block &block) {
  *shadow(granuleOf(block.start)) = 0;
  *shadow(granuleOf(block.start + block.size - 1)) = 0;
}

void watch(const void *start) {
  if (markAt(granuleOf(start)) & startsHere) *shadow(granuleOf(start)) |= isWatched;
}

std::optional<Block> startingAt(const void *start) {
  if (!(markAt(granuleOf(start)) & startsHere)) return std::nullopt;
  return blockAt(granuleOf(start));
}

std::optional<Block> holding(const void *address) {
  constexpr Granule reach = largeSize / granuleSize;
  const Granule own = granuleOf(address);
  if (own < 2 * reach) return std::nullopt;
  Granule first = own;
  while (!(markAt(first) & startsHere)) {
    if (own - first > reach || (first != own && markAt(first))) return std::nullopt;
    first = groupIsBlank(first) ? (first & ~Granule{7}) - 1 : first - 1;
  }
  const Block block = blockAt(first);
  if (address >= block.start + block.size) return std::nullopt;
  return block;
}

} // namespace hpdl::memory::small
