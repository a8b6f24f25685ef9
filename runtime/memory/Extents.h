// Which allocation an address lies in. Every rank gets the same answers about the program's own data.
#pragma once

#include "geometry/Region.h"

#include <cstddef>
#include <cstdint>
#include <optional>

namespace hpdl::memory {

struct Extent {
  std::byte *start = nullptr;
  std::int64_t size = 0;
  bool heap = false;
  /// It starts a page, and nothing else lies in its last page.
  bool ownPages = false;
  /// For a small heap block: the size of its slot, and so the distance to its neighbours.
  std::int64_t slot = 0;
};

/// The heap block or static variable that holds the byte at `address`. Heap blocks are those that replicated
/// code allocated; they start out zeroed, and the byte after one never belongs to another. Static variables
/// come from the symbol tables, so a stripped program has none.
std::optional<Extent> findExtent(const void *address);

/// Whether the address lies among the heaps, in a block or not. Never, unless they have the same addresses on
/// every rank, which they lack under valgrind and sanitizers.
bool isInHeap(const void *address);
/// The isolated block that holds this address, or lies near it. See PageSupply.h.
std::optional<Extent> findIsolated(const void *address);
/// The addresses of every array that a pointer with this value could have been derived from. Kinds of memory
/// lie terabytes apart.
Run zoneOf(std::int64_t address);

/// Asks for hooks::releasing when this heap block is freed or reallocated.
void watch(const void *start);
/// Frees a small block whose release that hook has put off. All ranks do so together.
void releaseSlot(const void *start);

} // namespace hpdl::memory
