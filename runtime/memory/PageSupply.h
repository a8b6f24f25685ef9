// Zeroed pages for large blocks. Callers take turns: see BlockTable.cpp.
#pragma once

#include "memory/Heaps.h"

namespace hpdl::memory {

/// The pages set aside for one block, which starts at one of them.
struct PageRun {
  std::byte *begin = nullptr, *start = nullptr, *end = nullptr;
  Heap heap = Heap::Program;
  /// The size of the block, while it counts among the lone ones of BlockTable.h.
  std::uint16_t loneSize = 0;
};

/// At least `size` bytes from `start`, which is a multiple of `alignment`. All null if memory has run out.
PageRun takePages(Heap heap, std::size_t size, std::size_t alignment);
/// The same at addresses that no block has had, and that fault once they are returned. Only after terabytes
/// of such pages are the oldest used again. If addresses are not fixed, these lie anywhere, and
/// only pages that are never returned keep theirs.
PageRun takeFreshPages(std::size_t size, bool holdsManyBlocks);
bool isAmongFresh(const void *address);
/// Among those, with no page near it.
const void *nowhere();
void returnPages(const PageRun &run);

/// While there is room, a block is *isolated*: nothing else lies within a gigabyte of it. A pointer that is
/// within this distance of such a block has therefore been derived from it.
constexpr std::size_t isolationRadius = std::size_t{256} << 20;
/// Whether the address is in a part of a heap that holds only such blocks.
bool isAmongIsolated(const void *address);

} // namespace hpdl::memory
