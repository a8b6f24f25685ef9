#include "memory/Slabs.h"

#include "base/Context.h"
#include "memory/Pages.h"
#include "memory/Scratch.h"
#include "platform/AddressSpace.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>

namespace hpdl::memory::slabs {
namespace {

constexpr std::size_t slabSize = std::size_t{256} << 10, growth = 16 * slabSize;
/// Empty slabs beyond this many give their pages back to the system.
constexpr int mostKept = 256;

/// The state of a slot: 0 if it is free, and otherwise one more than the size of its block.
using Mark = std::uint16_t;
constexpr Mark watchedBit = 0x8000, retired = watchedBit;
static_assert(largeSize < watchedBit);

/// The marks follow this header, and the slots follow them.
struct Slab {
  /// Among the slabs of its size that have a free slot, or among the empty ones.
  Slab *next = nullptr, *previous = nullptr;
  /// Freed slots, each of which holds the address of the next.
  void *freed = nullptr;
  std::uint32_t slotSize = 0, firstSlot = 0, capacity = 0;
  /// Divides an offset by slotSize, in 32 bits of fraction. That is exact at these sizes.
  std::uint32_t reciprocal = 0;
  /// Slots from `untouched` on have never held a block.
  std::uint32_t taken = 0, untouched = 0;
  bool untouchedAreZero = true;

  Mark *marks() { return reinterpret_cast<Mark *>(this + 1); }
  std::byte *slot(std::size_t index) {
    return reinterpret_cast<std::byte *>(this) + firstSlot + index * slotSize;
  }
  /// At least `capacity` outside the slots.
  std::size_t indexOf(const void *address) const {
    const std::uint32_t offset = reinterpret_cast<std::uintptr_t>(address) % slabSize;
    return offset < firstSlot ? capacity : std::uint64_t{offset - firstSlot} * reciprocal >> 32;
  }
};

constexpr std::size_t smallestSlot = 16;

struct Area {
  std::size_t cut = 0;
  Slab *empty = nullptr;
  int kept = 0;
  /// By slot size.
  Slab *withRoom[largeSize / smallestSlot + 1] = {};
};
constinit Area areas[heapCount];

Slab &slabOf(const void *address) {
  return *reinterpret_cast<Slab *>(reinterpret_cast<std::uintptr_t>(address) & -slabSize);
}

Area &areaOf(const Slab &slab) {
  return areas[(reinterpret_cast<std::uintptr_t>(&slab) - firstArea) / areaSize];
}

/// One byte more than the block, so that a pointer to its end is not the start of the next. All but the
/// smallest slots start a cache line, so that code which aligns by hand gets the same offset on every rank
/// even in a heap that is out of step.
std::size_t slotSizeFor(std::size_t size, std::size_t alignment) {
  const std::size_t unit = std::max<std::size_t>(alignment, size < 256 ? smallestSlot : 64);
  return (size + unit) & -unit;
}

void link(Area &area, Slab &slab) {
  Slab *&first = area.withRoom[slab.slotSize / smallestSlot];
  slab.previous = nullptr;
  slab.next = first;
  if (first) first->previous = &slab;
  first = &slab;
}

void unlink(Area &area, Slab &slab) {
  (slab.previous ? slab.previous->next : area.withRoom[slab.slotSize / smallestSlot]) = slab.next;
  if (slab.next) slab.next->previous = slab.previous;
}

Slab *takeEmptySlab(Area &area) {
  if (Slab *slab = area.empty) {
    area.empty = slab->next;
    area.kept -= !slab->untouchedAreZero;
    return slab;
  }
  const std::uintptr_t start = firstArea + (&area - areas) * areaSize + area.cut;
  if (area.cut == mappedBytes[&area - areas]) {
    const KeepErrno error;
    if (!hasFixedAddresses() || area.cut == areaSize || !platform::mapAt(start, growth)) return nullptr;
    // The first hold what is small and in constant use. Many more may be the rows of an array.
    if (area.cut > 0 && static_cast<Heap>(&area - areas) != Heap::CLibrary)
      scratch::back(reinterpret_cast<void *>(start), growth);
    mappedBytes[&area - areas] += growth;
  }
  area.cut += slabSize;
  return new (reinterpret_cast<void *>(start)) Slab;
}

[[gnu::noinline]] Slab *addSlab(Area &area, std::size_t slotSize) {
  Slab *slab = takeEmptySlab(area);
  if (!slab) return nullptr;
  const std::size_t mostSlots = slabSize / (slotSize + sizeof(Mark));
  // Each slot is as aligned as its size.
  slab->firstSlot =
      roundUp(sizeof(Slab) + mostSlots * sizeof(Mark), std::min(slotSize & -slotSize, largestAlignment));
  slab->slotSize = slotSize;
  slab->reciprocal = ((std::uint64_t{1} << 32) + slotSize - 1) / slotSize;
  slab->capacity = std::min(mostSlots, (slabSize - slab->firstSlot) / slotSize);
  if (!slab->untouchedAreZero) std::fill_n(slab->marks(), slab->capacity, 0);
  link(area, *slab);
  return slab;
}

[[gnu::noinline]] void removeSlab(Area &area, Slab &slab) {
  const KeepErrno error;
  unlink(area, slab);
  const bool zeroed = area.kept >= mostKept;
  if (zeroed) discard(&slab, slabSize);
  area.kept += !zeroed;
  area.empty = new (&slab) Slab{.next = area.empty, .untouchedAreZero = zeroed};
}

inline void dispose(Slab &slab, std::size_t index, Disposal disposal) {
  slab.marks()[index] = disposal == Disposal::Retire ? retired : 0;
  if (disposal == Disposal::Retire) return;
  std::memcpy(slab.slot(index), &slab.freed, sizeof slab.freed);
  slab.freed = slab.slot(index);
  if (slab.taken-- == slab.capacity) link(areaOf(slab), slab);
  // The last one of its size stays, for code that allocates and frees one block over and over.
  if (slab.taken == 0 && (slab.next || slab.previous)) removeSlab(areaOf(slab), slab);
}

} // namespace

void *allocate(Heap heap, std::size_t size, std::size_t alignment) {
  Area &area = areas[static_cast<std::size_t>(heap)];
  const std::size_t slotSize = slotSizeFor(size, alignment);
  Slab *slab = area.withRoom[slotSize / smallestSlot];
  if (!slab) slab = addSlab(area, slotSize);
  if (!slab) return nullptr;

  void *start = slab->freed;
  const bool isZero = !start && slab->untouchedAreZero;
  if (start)
    std::memcpy(&slab->freed, start, sizeof start);
  else
    start = slab->slot(slab->untouched++);
  slab->marks()[slab->indexOf(start)] = size + 1;
  if (++slab->taken == slab->capacity) unlink(area, *slab);
  if (isZero) return start;
  // The shortest slots are the most common, and a call costs more than their stores.
  if (slotSize > 4 * smallestSlot) return std::memset(start, 0, size);
  auto *const bytes = static_cast<std::byte *>(start);
  for (const std::size_t offset : {std::size_t{0}, (slotSize / 2 - 1) & -smallestSlot,
                                   slotSize / 2 & -smallestSlot, slotSize - smallestSlot})
    std::memset(bytes + offset, 0, smallestSlot);
  return start;
}

std::optional<Block> inSlot(const void *address) {
  Slab &slab = slabOf(address);
  const std::size_t index = slab.indexOf(address);
  const Mark mark = index < slab.capacity ? slab.marks()[index] : 0;
  if (mark == 0 || mark == retired) return std::nullopt;
  return Block{slab.slot(index), (mark & ~watchedBit) - std::size_t{1}, Block::Slab,
               (mark & watchedBit) != 0};
}

void watch(const void *start) {
  if (inSlot(start)) slabOf(start).marks()[slabOf(start).indexOf(start)] |= watchedBit;
}

bool releaseUnwatched(const void *start, Disposal disposal) {
  Slab &slab = slabOf(start);
  const std::size_t index = slab.indexOf(start);
  if (index >= slab.capacity || slab.slot(index) != start) return false;
  if (const Mark mark = slab.marks()[index]; mark == 0 || (mark & watchedBit)) return false;
  dispose(slab, index, disposal);
  return true;
}

void release(const void *start, Disposal disposal) {
  dispose(slabOf(start), slabOf(start).indexOf(start), disposal);
}

void reuseIfRetired(const void *start) {
  Slab &slab = slabOf(start);
  const std::size_t index = slab.indexOf(start);
  if (index < slab.capacity && slab.marks()[index] == retired) dispose(slab, index, Disposal::Reuse);
}

} // namespace hpdl::memory::slabs
