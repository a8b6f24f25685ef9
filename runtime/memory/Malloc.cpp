// The malloc family. Replicated code gets zeroed blocks whose extents are recorded; all else goes to glibc.
#include "base/CheckMode.h"
#include "base/Context.h"
#include "base/Hooks.h"
#include "memory/LargeBlocks.h"
#include "memory/PageSupply.h"
#include "memory/Pages.h"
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

void *allocateTracked(std::size_t size, std::size_t alignment = usualAlignment, std::size_t spare = 0) {
  if (size >= impossibleSize || alignment >= impossibleSize) return outOfMemory();
  if (size >= largeSize) {
    const int error = errno;
    void *start = large::allocate(size, size + spare, std::bit_ceil(alignment));
    errno = start ? error : ENOMEM;
    return start;
  }
  void *start =
      alignment <= usualAlignment ? platform::libc::malloc(size) : platform::libc::memalign(alignment, size);
  if (!start || size == 0) return start;
  if (small::add(start, size)) return std::memset(start, 0, size);
  platform::libc::free(start);
  return outOfMemory();
}

std::optional<Block> trackedBlock(const void *start) {
  if (const std::optional<Block> block = small::startingAt(start)) return block;
  if (!start || reinterpret_cast<std::uintptr_t>(start) % platform::smallestPageSize != 0)
    return std::nullopt;
  return large::holding(start);
}

void announceRelease(const Block &block, bool contentsMatter) {
  if (!block.watched || context() == Context::Alone) return;
  const int error = errno;
  hooks::releasing(block.start, contentsMatter);
  errno = error;
}

void release(const Block &block) {
  if (block.size >= largeSize) return large::remove(block.start);
  small::remove(block);
  platform::libc::free(block.start);
}

} // namespace

extern "C" {

void *hpdlMalloc(std::size_t size) {
  return tracking() ? allocateTracked(size) : platform::libc::malloc(size);
}

void *hpdlCalloc(std::size_t count, std::size_t size) {
  return tracking() ? allocateTracked(product(count, size)) : platform::libc::calloc(count, size);
}

void *hpdlMemalign(std::size_t alignment, std::size_t size) {
  return tracking() ? allocateTracked(size, alignment) : platform::libc::memalign(alignment, size);
}

int hpdlPosixMemalign(void **result, std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void *)) return EINVAL;
  void *start = hpdlMemalign(alignment, size);
  if (!start) return ENOMEM;
  *result = start;
  return 0;
}

void *hpdlValloc(std::size_t size) { return hpdlMemalign(pageSize(), size); }

void *hpdlPvalloc(std::size_t size) {
  return hpdlValloc(roundUp(std::min(size, impossibleSize), pageSize()));
}

void hpdlFree(void *start) {
  const std::optional<Block> block = trackedBlock(start);
  if (!block) return platform::libc::free(start);
  announceRelease(*block, false);
  release(*block);
}

std::size_t hpdlUsableSize(void *start) {
  const std::optional<Block> block = trackedBlock(start);
  return block ? block->size : HPDL_ORIGINAL(malloc_usable_size)(start);
}

void *hpdlRealloc(void *start, std::size_t size) {
  if (!start) return hpdlMalloc(size);
  const std::optional<Block> block = trackedBlock(start);
  if (!block && !tracking()) return platform::libc::realloc(start, size);
  if (size == 0) {
    hpdlFree(start);
    return nullptr;
  }
  if (block) announceRelease(*block, true);
  if (block && block->size >= largeSize && tracking() && large::resize(start, size)) return start;

  // The spare room keeps an array that grows a little at a time from being copied each time.
  const std::size_t oldSize = hpdlUsableSize(start);
  void *moved = tracking() ? allocateTracked(size, usualAlignment, size > oldSize ? size / 4 : 0)
                           : platform::libc::malloc(size);
  if (!moved) return nullptr;
  std::memcpy(moved, start, std::min(size, oldSize));
  if (block)
    release(*block);
  else
    platform::libc::free(start);
  return moved;
}

void *hpdlReallocArray(void *start, std::size_t count, std::size_t size) {
  return hpdlRealloc(start, product(count, size));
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
