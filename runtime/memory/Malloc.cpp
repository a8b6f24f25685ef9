// The malloc family. Replicated code gets zeroed blocks whose extents are recorded; all else goes to glibc.
#include "base/CheckMode.h"
#include "base/Context.h"
#include "base/Hooks.h"
#include "memory/Interpose.h"
#include "memory/LargeBlocks.h"
#include "memory/PageSupply.h"
#include "memory/Pages.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <malloc.h>

extern "C" {
void *__libc_malloc(std::size_t size);
void *__libc_calloc(std::size_t count, std::size_t size);
void *__libc_realloc(void *start, std::size_t size);
void *__libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void *start);
}

namespace hpdl::memory {
namespace {

constexpr std::size_t usualAlignment = alignof(std::max_align_t);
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
  void *start = alignment <= usualAlignment ? __libc_malloc(size) : __libc_memalign(alignment, size);
  if (!start || size == 0) return start;
  if (small::add(start, size)) return std::memset(start, 0, size);
  __libc_free(start);
  return outOfMemory();
}

std::optional<Block> trackedBlock(const void *start) {
  if (const std::optional<Block> block = small::startingAt(start)) return block;
  constexpr std::uintptr_t smallestPage = 4096;
  if (!start || reinterpret_cast<std::uintptr_t>(start) % smallestPage != 0) return std::nullopt;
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
  __libc_free(block.start);
}

} // namespace

extern "C" {

void *hpdlMalloc(std::size_t size) { return tracking() ? allocateTracked(size) : __libc_malloc(size); }

void *hpdlCalloc(std::size_t count, std::size_t size) {
  return tracking() ? allocateTracked(product(count, size)) : __libc_calloc(count, size);
}

void *hpdlMemalign(std::size_t alignment, std::size_t size) {
  return tracking() ? allocateTracked(size, alignment) : __libc_memalign(alignment, size);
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
  if (!block) return __libc_free(start);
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
  if (!block && !tracking()) return __libc_realloc(start, size);
  if (size == 0) {
    hpdlFree(start);
    return nullptr;
  }
  if (block) announceRelease(*block, true);
  if (block && block->size >= largeSize && tracking() && large::resize(start, size)) return start;

  // The spare room keeps an array that grows a little at a time from being copied each time.
  const std::size_t oldSize = hpdlUsableSize(start);
  void *moved =
      tracking() ? allocateTracked(size, usualAlignment, size > oldSize ? size / 4 : 0) : __libc_malloc(size);
  if (!moved) return nullptr;
  std::memcpy(moved, start, std::min(size, oldSize));
  if (block)
    release(*block);
  else
    __libc_free(start);
  return moved;
}

void *hpdlReallocArray(void *start, std::size_t count, std::size_t size) {
  return hpdlRealloc(start, product(count, size));
}

} // extern "C"
} // namespace hpdl::memory

HPDL_EXPORT_AS(malloc, hpdlMalloc);
HPDL_EXPORT_AS(calloc, hpdlCalloc);
HPDL_EXPORT_AS(memalign, hpdlMemalign);
HPDL_EXPORT_AS(aligned_alloc, hpdlMemalign);
HPDL_EXPORT_AS(posix_memalign, hpdlPosixMemalign);
HPDL_EXPORT_AS(valloc, hpdlValloc);
HPDL_EXPORT_AS(pvalloc, hpdlPvalloc);
HPDL_EXPORT_AS(free, hpdlFree);
HPDL_EXPORT_AS(malloc_usable_size, hpdlUsableSize);
HPDL_EXPORT_AS(realloc, hpdlRealloc);
HPDL_EXPORT_AS(reallocarray, hpdlReallocArray);
