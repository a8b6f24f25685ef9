// The blocks that are not in slabs: those with pages of their own, and those of another allocator. Any thread
// may call these.
#pragma once

#include "memory/PageSupply.h"
#include "platform/Machine.h"

#include <atomic>
#include <map>
#include <optional>
#include <span>

namespace hpdl::memory::table {

/// A zeroed block with pages of its own, and room to grow to `capacity`. Null if memory has run out.
void *allocate(Heap heap, std::size_t size, std::size_t capacity, std::size_t alignment);
/// A *lone* block is a short one with pages of its own, so that it can be protected. Null if there are too
/// many, apart from those that have been hidden.
void *allocateLone(std::size_t size);
/// Whether replicated code gets those from `new`.
inline constinit std::atomic<bool> wantsLoneBlocks = false;
/// Records a block on these pages; or without, one of another allocator's, such as the C library's.
void add(void *start, std::size_t size, const PageRun &pages = {});
/// Also releases the block's pages, if they are its own.
void remove(const void *start, Disposal disposal);
/// Leaves its pages as they are, for good.
void forget(const void *start);
void reuseIfRetired(const void *start);
/// Changes the size in place and ends the watch, or returns false if the block's pages do not suit that size.
bool resize(const void *start, std::size_t size);
void watch(const void *start);
/// The functions below this pair do not find a hidden block.
void hide(const void *start, bool isHidden);
bool isHidden(const void *address);
std::optional<Block> holding(const void *address);
/// A block that has a byte within `radius` of the address.
std::optional<Block> near(const void *address, std::size_t radius);
std::optional<Block> startingAt(const void *start);

/// From this size on, it is worth some messages to keep a rank from holding all of a block.
constexpr std::size_t hugeBlockSize = std::size_t{32} << 20;
/// The program's own blocks of that size, by a number that is the same on every rank.
std::map<std::int64_t, Block> hugeBlocks();

/// Whether `add` has been given a block that starts in the middle of a page.
inline constinit std::atomic<bool> anyAdded = false;
/// A quick test that most other blocks fail.
inline bool mayStartAt(const void *start) {
  return reinterpret_cast<std::uintptr_t>(start) % platform::smallestPageSize == 0 ||
         anyAdded.load(std::memory_order_relaxed);
}

/// Widens whole pages of a block over the padding next to them, so that protecting all of a block splits no
/// huge page and neighbours merge into one mapping. The block will be unprotected before it is used again.
std::span<std::byte> withPadding(std::span<std::byte> pages);

} // namespace hpdl::memory::table
