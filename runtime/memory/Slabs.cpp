#include "memory/Slabs.h"

#include "base/Context.h"
#include "memory/Pages.h"
#include "memory/Scratch.h"
#include "platform/AddressSpace.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

namespace hpdl::memory::slabs {
namespace {

constexpr std::size_t largestSlab = std::size_t{256} << 10, largestGrowth = 16 * largestSlab;
constexpr std::size_t smallestSlot = 16;

/// The state of a slot: 0 if it is free, and otherwise one more than the size of its block.
using Mark = std::uint16_t;
constexpr Mark watchedBit = 0x8000, retired = watchedBit;
static_assert(largeSize < watchedBit);

/// The marks of its slots follow this header.
struct Slab {
  /// Among the slabs in use that have a free slot.
  Slab *next = nullptr, *previous = nullptr;
  /// Freed slots, each of which holds the address of the next.
  void *freed = nullptr;
  std::byte *slots = nullptr;
  /// Slots from `untouched` on have held no block since the slab was last empty.
  std::uint32_t taken = 0, untouched = 0;
  bool untouchedAreZero = true, inUse = false;

  Mark *marks() { return reinterpret_cast<Mark *>(this + 1); }
};

/// The slots go up from `origin`, and the slabs' headers go down from there.
struct Shelf {
  std::byte *origin = nullptr;
  Slab *withRoom = nullptr;
  /// Divides an offset by slotSize, in 64 bits of fraction. That is exact at these sizes.
  std::uint64_t reciprocal = 0;
  std::uint32_t slotSize = 0, headerSize = 0, capacityBits = 0;
  /// No slab below `firstIdle` is out of use.
  std::uint32_t slabs = 0, idle = 0, firstIdle = 0;
  std::size_t mappedHeaders = 0;

  std::uint32_t capacity() const { return 1U << capacityBits; }
  std::size_t slabSize() const { return std::size_t{slotSize} << capacityBits; }
  Slab &slab(std::size_t number) const {
    return *reinterpret_cast<Slab *>(origin - (number + 1) * headerSize);
  }
};
constinit Shelf shelves[shelfCount];

struct Slot {
  Shelf &shelf;
  Slab &slab;
  Mark &mark;
  std::byte *start;
};

Slot slotAt(const void *address) {
  Shelf &shelf = shelves[shelfNumberOf(address)];
  const std::uint64_t offset = static_cast<const std::byte *>(address) - shelf.origin;
  const std::size_t index = static_cast<unsigned __int128>(offset) * shelf.reciprocal >> 64;
  Slab &slab = shelf.slab(index >> shelf.capacityBits);
  return {shelf, slab, slab.marks()[index & (shelf.capacity() - 1)], shelf.origin + index * shelf.slotSize};
}

/// One byte more than the block, so that a pointer to its end is not the start of the next. All but the
/// smallest slots start a cache line, so that code which aligns by hand gets the same offset on every rank
/// even in a heap that is out of step.
std::size_t slotSizeFor(std::size_t size, std::size_t alignment) {
  const std::size_t unit = std::max<std::size_t>(alignment, size < 256 ? smallestSlot : 64);
  return (size + unit) & -unit;
}

std::size_t shelfNumberFor(Heap heap, std::size_t slotSize) {
  return static_cast<std::size_t>(heap) * shelvesPerHeap +
         (slotSize <= 256 ? slotSize / smallestSlot : 12 + slotSize / 64) - 1;
}

void link(Shelf &shelf, Slab &slab) {
  slab.previous = nullptr;
  slab.next = std::exchange(shelf.withRoom, &slab);
  if (slab.next) slab.next->previous = &slab;
}

void unlink(Shelf &shelf, Slab &slab) {
  (slab.previous ? slab.previous->next : shelf.withRoom) = slab.next;
  if (slab.next) slab.next->previous = slab.previous;
}

/// Maps one more slab, and its header.
bool grow(std::size_t number, std::size_t slotSize) {
  const KeepErrno error;
  Shelf &shelf = shelves[number];
  const bool isLong = number < shelvesPerHeap;
  const std::size_t length = std::size_t{1} << (isLong ? longShelfBits : shortShelfBits);
  const std::uintptr_t origin = length / 8 + (isLong ? platform::fixedSlabs + number * length
                                                     : firstShortShelf + (number - shelvesPerHeap) * length);
  if (shelf.origin == nullptr) {
    shelf.origin = reinterpret_cast<std::byte *>(origin);
    shelf.slotSize = slotSize;
    shelf.reciprocal = UINT64_MAX / slotSize + 1;
    shelf.capacityBits = std::bit_width(largestSlab / slotSize) - 1;
    shelf.headerSize = sizeof(Slab) + shelf.capacity() * sizeof(Mark);
    mappings[number].start = origin;
  }
  // Even the smallest slots then leave room for their headers.
  const std::size_t needed = (shelf.slabs + 1) * shelf.slabSize(), mapped = mappings[number].size;
  if (!hasFixedAddresses() || needed > length / 16 * 13) return false;
  if (needed > mapped) {
    const std::size_t more = std::clamp(mapped, largestSlab, largestGrowth);
    // Any address that is mapped may be looked up.
    const std::size_t headers =
        roundUp(((mapped + more) / shelf.slabSize() + 1) * shelf.headerSize, pageSize());
    if (headers > shelf.mappedHeaders && !platform::mapAt(origin - headers, headers - shelf.mappedHeaders))
      return false;
    shelf.mappedHeaders = headers;
    if (!platform::mapAt(origin + mapped, more)) return false;
    // The first hold what is small and in constant use. Many more may be the rows of an array.
    if (more == largestGrowth && static_cast<Heap>(number / shelvesPerHeap) != Heap::CLibrary)
      scratch::back(shelf.origin + mapped, more);
    // Blocks that are too small to be spread are whole on every rank.
    if (more == largestGrowth && slotSize <= 256 && scratch::limit() == 0)
      useHugePages(shelf.origin + mapped, more, true);
    mappings[number].size += more;
  }
  new (&shelf.slab(shelf.slabs)) Slab{.slots = shelf.origin + shelf.slabs * shelf.slabSize()};
  ++shelf.slabs, ++shelf.idle;
  return true;
}

/// Takes the lowest idle slab, so that a matrix that is allocated again is evenly spaced again.
[[gnu::noinline]] Slab *addSlab(std::size_t number, std::size_t slotSize) {
  Shelf &shelf = shelves[number];
  if (shelf.idle == 0) {
    shelf.firstIdle = shelf.slabs;
    if (!grow(number, slotSize)) return nullptr;
  }
  while (shelf.slab(shelf.firstIdle).inUse) ++shelf.firstIdle;
  Slab &slab = shelf.slab(shelf.firstIdle++);
  slab.inUse = true;
  --shelf.idle;
  link(shelf, slab);
  return &slab;
}

/// The slabs that have most lately fallen idle keep their pages.
void keepOrDiscard(Slab &idle) {
  static constinit Slab *kept[256] = {};
  static constinit std::size_t count = 0;
  Slab *oldest = std::exchange(kept[count++ % std::size(kept)], &idle);
  if (oldest == nullptr || oldest->inUse || std::exchange(oldest->untouchedAreZero, true)) return;
  const KeepErrno error;
  const std::size_t size = shelves[shelfNumberOf(oldest->slots)].slabSize(),
                    head = -reinterpret_cast<std::uintptr_t>(oldest->slots) % pageSize(),
                    tail = (size - head) % pageSize();
  std::memset(oldest->slots, 0, head);
  discard(oldest->slots + head, size - head - tail);
  std::memset(oldest->slots + size - tail, 0, tail);
}

[[gnu::noinline]] void removeSlab(Shelf &shelf, Slab &slab) {
  unlink(shelf, slab);
  slab.inUse = false;
  ++shelf.idle;
  shelf.firstIdle = std::min<std::size_t>(shelf.firstIdle, (slab.slots - shelf.origin) / shelf.slabSize());
  keepOrDiscard(slab);
}

inline void dispose(const Slot &slot, Disposal disposal) {
  const auto &[shelf, slab, mark, start] = slot;
  mark = disposal == Disposal::Retire ? retired : 0;
  if (disposal == Disposal::Retire) return;
  std::memcpy(start, &slab.freed, sizeof slab.freed);
  slab.freed = start;
  if (slab.taken-- == shelf.capacity()) link(shelf, slab);
  if (slab.taken != 0) return;
  slab.freed = nullptr;
  slab.untouched = 0;
  slab.untouchedAreZero = false;
  // It stays if it would be taken next, for code that allocates and frees one block over and over.
  if (slab.next || slab.previous || (shelf.idle > 0 && &shelf.slab(shelf.firstIdle) > &slab))
    removeSlab(shelf, slab);
}

} // namespace

void *allocate(Heap heap, std::size_t size, std::size_t alignment) {
  const std::size_t slotSize = slotSizeFor(size, alignment), number = shelfNumberFor(heap, slotSize);
  Slab *slab = shelves[number].withRoom;
  if (!slab) slab = addSlab(number, slotSize);
  if (!slab) {
    // A shelf that is full overflows into the next.
    const bool mayOverflow = shelves[number].slabs > 0 && slotSize < largeSize;
    void *start = mayOverflow ? allocate(heap, slotSize, alignment) : nullptr;
    if (start) slotAt(start).mark = size + 1;
    return start;
  }

  void *start = slab->freed;
  const bool isZero = !start && slab->untouchedAreZero;
  if (start) {
    std::memcpy(&slab->freed, start, sizeof start);
    slotAt(start).mark = size + 1;
  } else {
    slab->marks()[slab->untouched] = size + 1;
    start = slab->slots + slab->untouched++ * slotSize;
  }
  if (++slab->taken == shelves[number].capacity()) unlink(shelves[number], *slab);
  if (isZero) return start;
  // The shortest slots are the most common, and a call costs more than their stores.
  if (slotSize > 4 * smallestSlot) return std::memset(start, 0, size);
  auto *const bytes = static_cast<std::byte *>(start);
  for (const std::size_t offset : {std::size_t{0}, (slotSize / 2 - 1) & -smallestSlot,
                                   slotSize / 2 & -smallestSlot, slotSize - smallestSlot})
    std::memset(bytes + offset, 0, smallestSlot);
  return start;
}

std::size_t slotSizeAt(const void *address) { return shelves[shelfNumberOf(address)].slotSize; }

std::optional<Block> inSlot(const void *address) {
  const Slot slot = slotAt(address);
  if (slot.mark == 0 || slot.mark == retired) return std::nullopt;
  return Block{slot.start, (slot.mark & ~watchedBit) - std::size_t{1}, Block::Slab,
               (slot.mark & watchedBit) != 0};
}

void watch(const void *start) {
  if (inSlot(start)) slotAt(start).mark |= watchedBit;
}

bool releaseUnwatched(const void *start, Disposal disposal) {
  const Slot slot = slotAt(start);
  if (slot.start != start || slot.mark == 0 || (slot.mark & watchedBit)) return false;
  dispose(slot, disposal);
  return true;
}

void release(const void *start, Disposal disposal) { dispose(slotAt(start), disposal); }

void reuseIfRetired(const void *start) {
  if (const Slot slot = slotAt(start); slot.mark == retired) dispose(slot, Disposal::Reuse);
}

} // namespace hpdl::memory::slabs
