// Small blocks. A slab is a piece of a heap that is cut into slots of one size.
// Only the first thread allocates and reuses, so there is no lock. Any thread may look up and retire.
#pragma once

#include "memory/Heaps.h"
#include "platform/AddressSpace.h"

#include <atomic>
#include <optional>

namespace hpdl::memory::slabs {

constexpr std::size_t largestAlignment = 4096;

/// A zeroed block of less than largeSize. Null if the heap cannot grow at its address.
void *allocate(Heap heap, std::size_t size, std::size_t alignment);

/// Each heap's slabs lie side by side in an area of this size, of which so much is mapped.
constexpr std::uintptr_t areaSize = std::uintptr_t{1} << 40, firstArea = platform::fixedSlabs;
static_assert(firstArea + heapCount * areaSize <= platform::fixedPages);
inline constinit std::atomic<std::size_t> mappedBytes[heapCount] = {};

inline bool contain(const void *address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - firstArea;
  return offset < heapCount * areaSize &&
         offset % areaSize < mappedBytes[offset / areaSize].load(std::memory_order_relaxed);
}

// These take an address that slabs contain.

/// The block whose slot holds the address, which may lie after the block's end.
std::optional<Block> inSlot(const void *address);
void watch(const void *start);
/// Does nothing, and returns false, unless a block that is not watched starts here.
bool releaseUnwatched(const void *start, Disposal disposal);
void release(const void *start, Disposal disposal);
void reuseIfRetired(const void *start);

} // namespace hpdl::memory::slabs
