// Small blocks. Each heap has a *shelf* for each size of slot, on which the slots lie side by side. So the
// rows of a matrix, allocated one by one, are evenly spaced. A *slab* is a stretch of a shelf with its own
// free list. Only the first thread allocates and reuses, so there is no lock. Any thread may look up and
// retire.
#pragma once

#include "memory/Heaps.h"
#include "platform/AddressSpace.h"

#include <atomic>
#include <optional>

namespace hpdl::memory::slabs {

constexpr std::size_t largestAlignment = 4096;

/// A zeroed block of less than largeSize. Null if the heap cannot grow at its address.
void *allocate(Heap heap, std::size_t size, std::size_t alignment);

/// Slots grow by 16 bytes up to 256, and then by 64.
constexpr std::size_t shelvesPerHeap = 16 + (largeSize - 256) / 64, shelfCount = heapCount * shelvesPerHeap;
/// The program's own heap comes first, and has the longest shelves.
constexpr int longShelfBits = 34, shortShelfBits = 30;
constexpr std::uintptr_t firstShortShelf = platform::fixedSlabs + (shelvesPerHeap << longShelfBits);
static_assert(firstShortShelf + ((shelfCount - shelvesPerHeap) << shortShelfBits) <= platform::fixedPages);

/// The address of each shelf's first slot, and how much is mapped from there on.
struct Mapping {
  std::atomic<std::uintptr_t> start = 0, size = 0;
};
inline constinit Mapping mappings[shelfCount] = {};

/// At least shelfCount, for an address on none.
inline std::size_t shelfNumberOf(const void *address) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  return at < firstShortShelf ? (at - platform::fixedSlabs) >> longShelfBits
                              : shelvesPerHeap + ((at - firstShortShelf) >> shortShelfBits);
}

inline bool contain(const void *address) {
  const std::size_t number = shelfNumberOf(address);
  return number < shelfCount &&
         reinterpret_cast<std::uintptr_t>(address) - mappings[number].start.load(std::memory_order_relaxed) <
             mappings[number].size.load(std::memory_order_acquire);
}

// These take an address that slabs contain.

std::size_t slotSizeAt(const void *address);
/// The block whose slot holds the address, which may lie after the block's end.
std::optional<Block> inSlot(const void *address);
void watch(const void *start);
/// Does nothing, and returns false, unless a block that is not watched starts here.
bool releaseUnwatched(const void *start, Disposal disposal);
void release(const void *start, Disposal disposal);
void reuseIfRetired(const void *start);

} // namespace hpdl::memory::slabs
