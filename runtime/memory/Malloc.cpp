// The malloc family. Replicated code gets zeroed blocks whose extents are recorded; all else goes to glibc.
// Each function that allocates passes on its own return address, which chooses the heap.
#include "base/CheckMode.h"
#include "base/Context.h"
#include "base/Failure.h"
#include "base/Hooks.h"
#include "memory/BlockTable.h"
#include "memory/Pages.h"
#include "memory/Slabs.h"
#include "memory/Zeros.h"
#include "platform/Interpose.h"
#include "platform/LibcHeap.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <malloc.h>

namespace hpdl::memory {
namespace {

constexpr std::size_t usualAlignment = platform::libc::alignment;
constexpr std::size_t impossibleSize = std::size_t{1} << 56;

bool tracking() {
  const Context now = context();
  if (now == Context::Alone) return check::mode == check::Mode::Between;
  return now == Context::Replicated && check::mode != check::Mode::Inside;
}

void *outOfMemory() {
  errno = ENOMEM;
  return nullptr;
}

std::size_t product(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

Disposal disposal() {
  return tracking() && !Resynchronisation::isActive() ? Disposal::Reuse : Disposal::Retire;
}

[[gnu::noinline]] void *allocateOutsideSlabs(Heap heap, std::size_t size, std::size_t alignment,
                                             std::size_t spare) {
  if (size >= impossibleSize || alignment >= impossibleSize) return outOfMemory();
  KeepErrno error;
  void *start = nullptr;
  if (size >= largeSize) {
    start = table::allocate(heap, size, size + spare, std::bit_ceil(alignment));
    if (start && size >= 2 * smallestFill && heap == Heap::Program) followFill(start, size);
  } else {
    // On a cache line, as in a slab.
    start = platform::libc::memalign(std::max<std::size_t>(alignment, 64), size);
    if (start) table::add(std::memset(start, 0, size), size);
  }
  if (!start) error.value = ENOMEM;
  return start;
}

inline void *allocateTracked(const void *caller, std::size_t size, std::size_t alignment = usualAlignment,
                             std::size_t spare = 0) {
  const Heap heap = heapOf(caller);
  if (size < largeSize && alignment <= slabs::largestAlignment)
    if (void *start = slabs::allocate(heap, size, std::bit_ceil(alignment))) return start;
  return allocateOutsideSlabs(heap, size, alignment, spare);
}

void *allocateAligned(const void *caller, std::size_t alignment, std::size_t size) {
  return tracking() ? allocateTracked(caller, size, alignment) : platform::libc::memalign(alignment, size);
}

/// Stops the program at a pointer that is freed twice or never came from malloc, as glibc would.
std::optional<Block> trackedBlock(const void *start) {
  if (!slabs::contain(start))
    return start && table::mayStartAt(start) ? table::startingAt(start) : std::nullopt;
  const std::optional<Block> block = slabs::inSlot(start);
  if (block && block->start == start) return block;
  printMessage({}, "free or realloc was given an invalid pointer, or one that is already freed");
  std::abort();
}

bool mayRelease(const Block &block, bool contentsMatter) {
  return !block.watched || context() == Context::Alone || hooks::releasing(block.start, contentsMatter);
}

void release(const Block &block) {
  if (block.source == Block::Slab) return slabs::release(block.start, disposal());
  table::remove(block.start, disposal());
  if (block.source == Block::OtherAllocator) platform::libc::free(block.start);
}

std::size_t usableSize(void *start) {
  const std::optional<Block> block = trackedBlock(start);
  return block ? block->size : platform::libc::usableSize(start);
}

[[gnu::noinline]] void deallocateSlowly(void *start) {
  const std::optional<Block> block = trackedBlock(start);
  if (!block) return platform::libc::free(start);
  if (mayRelease(*block, false)) release(*block);
}

inline void deallocate(void *start) {
  if (slabs::contain(start)) {
    if (slabs::releaseUnwatched(start, disposal())) return;
  } else if (!table::mayStartAt(start)) {
    return platform::libc::free(start);
  }
  deallocateSlowly(start);
}

void *reallocate(const void *caller, void *start, std::size_t size) {
  const std::optional<Block> block = trackedBlock(start);
  if (!block && !tracking()) return platform::libc::realloc(start, size);
  if (!start) return allocateTracked(caller, size);
  if (size == 0) {
    deallocate(start);
    return nullptr;
  }
  const bool stays = block && !mayRelease(*block, true);
  if (block && block->source == Block::Pages && tracking() && table::resize(start, size)) return start;

  // The spare room keeps an array that grows a little at a time from being copied each time.
  const std::size_t oldSize = usableSize(start);
  void *moved = tracking() ? allocateTracked(caller, size, usualAlignment, size > oldSize ? size / 4 : 0)
                           : platform::libc::malloc(size);
  if (!moved) return nullptr;
  std::memcpy(moved, start, std::min(size, oldSize));
  if (stays) return moved;
  if (block)
    release(*block);
  else
    platform::libc::free(start);
  return moved;
}

} // namespace

#define HPDL_CALLER __builtin_return_address(0)

extern "C" {

void *hpdlMalloc(std::size_t size) {
  return tracking() ? allocateTracked(HPDL_CALLER, size) : platform::libc::malloc(size);
}

void *hpdlCalloc(std::size_t count, std::size_t size) {
  return tracking() ? allocateTracked(HPDL_CALLER, product(count, size))
                    : platform::libc::calloc(count, size);
}

void *hpdlMemalign(std::size_t alignment, std::size_t size) {
  return allocateAligned(HPDL_CALLER, alignment, size);
}

int hpdlPosixMemalign(void **result, std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void *)) return EINVAL;
  void *start = allocateAligned(HPDL_CALLER, alignment, size);
  if (!start) return ENOMEM;
  *result = start;
  return 0;
}

void *hpdlValloc(std::size_t size) { return allocateAligned(HPDL_CALLER, pageSize(), size); }

void *hpdlPvalloc(std::size_t size) {
  return allocateAligned(HPDL_CALLER, pageSize(), roundUp(std::min(size, impossibleSize), pageSize()));
}

void hpdlFree(void *start) { deallocate(start); }

std::size_t hpdlUsableSize(void *start) { return usableSize(start); }

void *hpdlRealloc(void *start, std::size_t size) { return reallocate(HPDL_CALLER, start, size); }

void *hpdlReallocArray(void *start, std::size_t count, std::size_t size) {
  return reallocate(HPDL_CALLER, start, product(count, size));
}

} // extern "C"
} // namespace hpdl::memory

HPDL_REPLACE_ALLOCATOR(malloc, hpdlMalloc);
HPDL_REPLACE_ALLOCATOR(calloc, hpdlCalloc);
HPDL_REPLACE_ALLOCATOR(memalign, hpdlMemalign);
HPDL_REPLACE_ALLOCATOR(aligned_alloc, hpdlMemalign);
HPDL_REPLACE_ALLOCATOR(posix_memalign, hpdlPosixMemalign);
HPDL_REPLACE_ALLOCATOR(valloc, hpdlValloc);
HPDL_REPLACE_ALLOCATOR(pvalloc, hpdlPvalloc);
HPDL_REPLACE_ALLOCATOR(free, hpdlFree);
HPDL_REPLACE_ALLOCATOR(malloc_usable_size, hpdlUsableSize);
HPDL_REPLACE_ALLOCATOR(realloc, hpdlRealloc);
HPDL_REPLACE_ALLOCATOR(reallocarray, hpdlReallocArray);
