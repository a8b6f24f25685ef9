#include "memory/PageSupply.h"

#include "base/ZeroBytes.h"
#include "memory/Pages.h"
#include "memory/Scratch.h"
#include "platform/AddressSpace.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <sys/mman.h>
#include <vector>

namespace hpdl::memory {
namespace {

constexpr std::size_t hugePage = hugePageSize;
constexpr std::size_t batchSize = std::size_t{32} << 20;
/// Freed pages beyond this many bytes go back to the system.
constexpr std::size_t mostKept = std::size_t{32} << 20;

std::byte *mapAnywhere(std::size_t size, std::size_t alignment) {
  void *mapped = mmap(nullptr, size + alignment, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t before = roundUp(address, alignment) - address;
  std::byte *begin = static_cast<std::byte *>(mapped) + before;
  if (before) munmap(mapped, before);
  munmap(begin + size, alignment - before);
  return begin;
}

/// Each heap has an equal share of the fixed addresses. Its first quarter is for blocks that lie side by
/// side.
constexpr std::size_t heapSize = (platform::fixedPagesEnd - platform::fixedPages) / heapCount,
                      denseSize = heapSize / 4;

/// A range of addresses. It hands out the lowest gap that fits.
class Gaps {
public:
  Gaps(std::uintptr_t first, std::size_t size) : gaps_{{first, first + size}} {}

  /// Also reserves `margin` bytes on either side. Null if there is no room.
  std::byte *map(std::size_t size, std::size_t alignment, std::size_t margin) {
    for (auto [begin, end] : gaps_) {
      const std::uintptr_t start = roundUp(begin + margin, alignment);
      if (start + size + margin > end) continue;
      if (!hasFixedAddresses() || !platform::mapAt(start, size)) break;
      gaps_.erase(begin);
      if (begin < start - margin) gaps_[begin] = start - margin;
      if (start + size + margin < end) gaps_[start + size + margin] = end;
      return reinterpret_cast<std::byte *>(start);
    }
    return nullptr;
  }

  void release(std::uintptr_t begin, std::size_t size) {
    const auto after = gaps_.extract(begin + size);
    const std::uintptr_t end = after ? after.mapped() : begin + size;
    const auto next = gaps_.lower_bound(begin);
    const bool joins = next != gaps_.begin() && std::prev(next)->second == begin;
    gaps_[joins ? std::prev(next)->first : begin] = end;
  }

private:
  /// From begin to end.
  std::map<std::uintptr_t, std::uintptr_t> gaps_;
};

/// A heap's share of the fixed addresses.
class Addresses {
public:
  explicit Addresses(std::size_t heap)
      : first_(platform::fixedPages + heap * heapSize), dense_(first_, denseSize),
        isolated_(first_ + denseSize, heapSize - denseSize),
        // After a fork, the C library changes its streams before the child has a file of its own.
        usesScratch_(static_cast<Heap>(heap) != Heap::CLibrary) {}

  std::byte *mapIsolated(std::size_t size, std::size_t alignment) {
    return backed(isolated_.map(size, alignment, marginFor(size)), size);
  }

  std::byte *map(std::size_t size, std::size_t alignment) {
    std::byte *start = dense_.map(size, alignment, 0);
    return backed(start ? start : mapAnywhere(size, alignment), size);
  }

  void unmap(std::byte *start, std::size_t size) {
    scratch::forget(start);
    munmap(start, size);
    const auto begin = reinterpret_cast<std::uintptr_t>(start);
    if (begin - first_ < denseSize)
      dense_.release(begin, size);
    else if (begin - first_ < heapSize)
      isolated_.release(begin - marginFor(size), size + 2 * marginFor(size));
  }

  /// A part of a larger whole may be shifted by several times its size.
  static std::size_t marginFor(std::size_t size) {
    return 2 * isolationRadius + roundUp(8 * size, isolationRadius);
  }

private:
  std::byte *backed(std::byte *start, std::size_t size) const {
    if (start && usesScratch_) scratch::back(start, size);
    return start;
  }

  std::uintptr_t first_;
  Gaps dense_, isolated_;
  bool usesScratch_;
};

/// Runs shorter than a huge page. They are cut from batches and used again, so most need no system call.
class Pool {
public:
  /// Four lengths to each doubling.
  static std::size_t lengthFor(std::size_t size) {
    return roundUp(size, std::max<std::size_t>(pageSize(), std::bit_floor(size) / 4));
  }

  std::byte *take(std::size_t length, Addresses &addresses) {
    Spares &spares = spares_[length];
    if (!spares.used.empty()) {
      kept_ -= length;
      // Of a work array that was spread, this rank has written only its own part.
      makeZero({spares.used.back(), length});
      return pop(spares.used);
    }
    if (!spares.zeroed.empty()) return pop(spares.zeroed);
    if (spares.isolated < mostIsolated)
      if (std::byte *run = addresses.mapIsolated(length, pageSize())) {
        ++spares.isolated;
        return run;
      }
    if (length > left_) {
      std::byte *batch = addresses.map(batchSize, hugePage);
      if (!batch) return nullptr;
      // Neighbouring runs, such as the rows of a T**, may belong to different ranks.
      madvise(batch, batchSize, MADV_NOHUGEPAGE);
      next_ = batch;
      left_ = batchSize;
    }
    left_ -= length;
    next_ += length;
    return next_ - length;
  }

  void give(std::byte *begin, std::size_t length) {
    if (kept_ + length > mostKept) {
      discard(begin, static_cast<std::int64_t>(length));
      spares_[length].zeroed.push_back(begin);
      return;
    }
    kept_ += length;
    spares_[length].used.push_back(begin);
  }

private:
  struct Spares {
    std::vector<std::byte *> used, zeroed;
    int isolated = 0;
  };
  /// Of each length. An isolated run costs a mapping and two page tables, too much for each row of a matrix.
  static constexpr int mostIsolated = 64;

  static std::byte *pop(std::vector<std::byte *> &runs) {
    std::byte *run = runs.back();
    runs.pop_back();
    return run;
  }

  std::map<std::size_t, Spares> spares_;
  std::byte *next_ = nullptr;
  std::size_t left_ = 0, kept_ = 0;
};

struct Supply {
  Addresses addresses;
  Pool pool = {};
  std::size_t mappings = 0;

  /// Huge pages are contiguous in the caches too, so a[i] and b[i] would compete for one set if both arrays
  /// started on the boundary. Successive arrays start a different number of pages after it.
  std::size_t nextStagger() { return mappings++ * 5 % 32 * pageSize(); }
};

std::size_t hugeLengthFor(std::size_t size) {
  const std::size_t length = std::max(roundUp(size, pageSize()), hugePage);
  // A tail of small pages is slow to protect, and a huge one may be mostly waste.
  return roundUp(length, hugePage) - length <= length / 8 ? roundUp(length, hugePage) : length;
}

Supply &supplyOf(Heap heap) {
  static Supply *supplies[heapCount];
  const auto index = static_cast<std::size_t>(heap);
  if (!supplies[index]) supplies[index] = new Supply{Addresses(index)};
  return *supplies[index];
}

/// Fresh pages start with isolated runs, for as long as there is room for those. Then comes a ring for the
/// others, and a part that stays empty.
constexpr std::uintptr_t freshStart = platform::fixedPagesEnd,
                         ringStart = freshStart + (std::size_t{3} << 39),
                         ringEnd = platform::freshPagesEnd - (std::size_t{1} << 39);

std::byte *mapFresh(std::size_t length, std::size_t alignment, bool isolated) {
  static std::uintptr_t nextIsolated = freshStart, next = ringStart;
  const std::size_t margin = Addresses::marginFor(length);
  if (const std::uintptr_t start = nextIsolated + margin; isolated && start + length + margin <= ringStart) {
    nextIsolated = roundUp(start + length + margin, hugePage);
    if (platform::mapAt(start, length)) return reinterpret_cast<std::byte *>(start);
  }
  // From the second lap on, pages that are still in use are in the way.
  for (std::size_t leap = length; leap < ringEnd - ringStart; next += leap, leap *= 2) {
    const std::uintptr_t start = next =
        roundUp(next + alignment + length > ringEnd ? ringStart : next, alignment);
    if (!platform::mapAt(start, length)) continue;
    next += length;
    return reinterpret_cast<std::byte *>(start);
  }
  return nullptr;
}

} // namespace

PageRun takePages(Heap heap, std::size_t size, std::size_t alignment) {
  Supply &supply = supplyOf(heap);
  const std::size_t page = pageSize();
  if (const std::size_t length = Pool::lengthFor(size); length < hugePage && alignment <= page) {
    std::byte *begin = supply.pool.take(length, supply.addresses);
    return begin ? PageRun{begin, begin, begin + length, heap} : PageRun{};
  }
  const std::size_t stagger = alignment <= page ? supply.nextStagger() : 0;
  const std::size_t length = hugeLengthFor(stagger + size);
  std::byte *begin = supply.addresses.mapIsolated(length, std::max(alignment, hugePage));
  if (!begin) begin = supply.addresses.map(length, std::max(alignment, hugePage));
  if (!begin) return {};
  platform::adviseHugePages(begin, length, true);
  return {begin, begin + stagger, begin + length, heap};
}

PageRun takeFreshPages(std::size_t size, bool holdsManyBlocks) {
  // Neighbouring blocks may belong to different ranks.
  const bool isHuge = size >= hugePage && !holdsManyBlocks;
  const std::size_t stagger = isHuge ? supplyOf(Heap::Program).nextStagger() : 0;
  const std::size_t length = isHuge ? hugeLengthFor(stagger + size) : roundUp(size, pageSize());
  const std::size_t alignment = isHuge ? hugePage : pageSize();
  std::byte *begin = hasFixedAddresses() ? mapFresh(length, alignment, size > largeSize && !holdsManyBlocks)
                                         : mapAnywhere(length, alignment);
  if (!begin) return {};
  scratch::back(begin, length);
  platform::adviseHugePages(begin, length, isHuge);
  return {begin, begin + stagger, begin + length};
}

bool isAmongFresh(const void *address) {
  return hasFixedAddresses() &&
         reinterpret_cast<std::uintptr_t>(address) - freshStart < platform::freshPagesEnd - freshStart;
}

const void *nowhere() { return reinterpret_cast<const void *>((ringEnd + platform::freshPagesEnd) / 2); }

bool isAmongIsolated(const void *address) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (isAmongFresh(address)) return at < ringStart;
  const std::uintptr_t offset = at - platform::fixedPages;
  return hasFixedAddresses() && offset < heapCount * heapSize && offset % heapSize >= denseSize;
}

void returnPages(const PageRun &run) {
  const std::size_t length = run.end - run.begin;
  if (length < hugePage && !isAmongFresh(run.begin))
    supplyOf(run.heap).pool.give(run.begin, length);
  else
    supplyOf(run.heap).addresses.unmap(run.begin, length);
}

} // namespace hpdl::memory
