#include "memory/Zeros.h"

#include "base/Context.h"
#include "base/Hooks.h"
#include "base/ZeroBytes.h"
#include "evaluate/Memory.h"
#include "memory/Abilities.h"
#include "memory/BlockTable.h"
#include "memory/Pages.h"
#include "memory/Scratch.h"
#include "platform/Interpose.h"

#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <utility>

namespace hpdl::memory {
namespace {

constexpr std::size_t hugePage = hugePageSize;

/// Recursive, because a signal's handler may enter the runtime.
std::recursive_mutex mutex;
/// The block that is being followed, and its read-only huge page.
std::byte *fillStart = nullptr, *fillEnd = nullptr, *barrier = nullptr;

std::byte *roundedUp(std::byte *address, std::size_t unit) {
  return reinterpret_cast<std::byte *>(roundUp(reinterpret_cast<std::uintptr_t>(address), unit));
}

/// Puts the barrier at this huge page, or with null nowhere.
void moveBarrier(std::byte *page) {
  if (page != nullptr &&
      (page >= fillEnd || mprotect(page, std::min<std::size_t>(hugePage, fillEnd - page), PROT_READ) != 0))
    page = nullptr;
  if (std::byte *old = std::exchange(barrier, page))
    mprotect(old, std::min<std::size_t>(hugePage, fillEnd - old), PROT_READ | PROT_WRITE);
}

/// A library's thread may be writing there, so the page is read-only meanwhile.
bool discardIfZero(std::byte *page) {
  mprotect(page, hugePage, PROT_READ);
  const bool isZero = leadingZeros({page, hugePage}) == hugePage;
  if (isZero)
    scratch::clear({addressOf(page), addressOf(page + hugePage)},
                   [&](Run) { madvise(page, hugePage, MADV_DONTNEED); });
  mprotect(page, hugePage, PROT_READ | PROT_WRITE);
  return isZero;
}

/// Pages that are resident are likely to be used again, and are quicker to clear than to get anew. The others
/// may be swapped out, so they too must be discarded.
bool clearWithoutTouching(std::byte *start, std::size_t size) {
  if (context() != Context::Replicated) return false;
  const std::optional<Block> block = table::holding(start);
  if (!block || block->source != Block::Pages ||
      size > static_cast<std::size_t>(block->start + block->size - start))
    return false;
  hooks::makeCurrent(start, size);
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  // The rest of a block's last page is unused.
  std::byte *const end =
      start + size == block->start + block->size ? roundedUp(start + size, pageSize()) : start + size;
  for (std::byte *from = start, *to = nullptr; from < end; from = to) {
    to = std::min(roundedUp(from + 1, from == roundedUp(from, pageSize()) ? hugePage : pageSize()), end);
    if (from != roundedUp(from, pageSize()) || to != roundedUp(to, pageSize()) || isResident(to - pageSize()))
      std::memset(from, 0, to - from);
    else
      discard(from, to - from);
  }
  return true;
}

} // namespace

void followFill(void *start, std::size_t size) {
  // A rank that is alone may have threads, whose system calls would fail at the barrier.
  if (context() != Context::Replicated || !canProtect() || !hasOtherRanks()) return;
  const KeepErrno error;
  const std::lock_guard lock(mutex);
  moveBarrier(nullptr);
  detail::followsFill = true;
  fillStart = static_cast<std::byte *>(start);
  fillEnd = roundedUp(fillStart + size, pageSize());
  moveBarrier(roundedUp(fillStart, hugePage) + hugePage);
}

bool fillAdvanced(const void *address) {
  if (!detail::followsFill) return false;
  const std::lock_guard lock(mutex);
  if (address < fillStart || address >= fillEnd) return false;
  if (barrier == nullptr || address < barrier || address >= barrier + hugePage) {
    // Another thread may have been served first. Then the access succeeds at its second try.
    [[gnu::tls_model("initial-exec")]] static thread_local const void *excused = nullptr;
    return std::exchange(excused, address) != address;
  }
  moveBarrier(discardIfZero(barrier - hugePage) ? barrier + hugePage : nullptr);
  return true;
}

void detail::stopFollowing() {
  const KeepErrno error;
  const std::lock_guard lock(mutex);
  moveBarrier(nullptr);
  fillStart = fillEnd = nullptr;
  followsFill = false;
}

HPDL_INTERPOSE(void *, memset, (void *start, int value, std::size_t size)) {
  if (size >= smallestFill && value == 0 && clearWithoutTouching(static_cast<std::byte *>(start), size))
      [[unlikely]]
    return start;
  if (platform::knownOriginal<"memset">) return original()(start, value, size);
  // A sanitizer may get here from inside dlsym. Without `volatile`, this loop would become a call of memset.
  for (std::size_t k = 0; k < size; k++) static_cast<volatile unsigned char *>(start)[k] = value;
  return start;
}

HPDL_INTERPOSE(void *, __memset_chk, (void *start, int value, std::size_t size, std::size_t room)) {
  return size <= room ? interposed_memset::replacement(start, value, size)
                      : original()(start, value, size, room);
}

} // namespace hpdl::memory
