// The record of small heap blocks: one shadow byte for every 16 bytes of heap marks where each starts and
// ends. Blocks never share a shadow byte, so threads need no lock.
#pragma once

#include <cstddef>
#include <optional>

namespace hpdl::memory {

/// A block that replicated code allocated.
struct Block {
  std::byte *start = nullptr;
  std::size_t size = 0;
  bool watched = false;
};

/// Blocks of this size and more are large.
constexpr std::size_t largeSize = std::size_t{16} << 10;

namespace small {

/// `start` is a multiple of 16, and 0 < size < largeSize. Returns false if memory has run out.
bool add(void *start, std::size_t size);
void remove(const Block &block);
void watch(const void *start);
std::optional<Block> startingAt(const void *start);
std::optional<Block> holding(const void *address);

} // namespace small
} // namespace hpdl::memory
