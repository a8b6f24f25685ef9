// Filling a large block with zeros would make every rank hold all of it. Pages that a rank does not hold read
// as zeros anyway, so they are left out of a memset, and given back behind a loop.
#pragma once

#include <atomic>
#include <cstddef>

namespace hpdl::memory {

/// Follows the code that fills this new block, for as long as it writes zeros from the start on. A huge page
/// ahead of it is read-only, and each fault there gives back the page before.
void followFill(void *start, std::size_t size);
/// On any thread. Returns whether the fault was at that page.
bool fillAdvanced(const void *address);

namespace detail {
inline constinit std::atomic<bool> followsFill = false;
void stopFollowing();
} // namespace detail

/// Before the kernel or the runtime may write to the block, change its protection or free it.
inline void stopFollowingFill() {
  if (detail::followsFill.load(std::memory_order_relaxed)) detail::stopFollowing();
}

/// Smaller blocks are not worth a system call.
constexpr std::size_t smallestFill = std::size_t{4} << 20;

} // namespace hpdl::memory
