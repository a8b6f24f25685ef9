#include "memory/PageSupply.h"

#include "memory/Pages.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <sys/mman.h>
#include <vector>

namespace hpdl::memory {
namespace {

constexpr std::size_t hugePage = hugePageSize;
constexpr std::size_t slabSize = std::size_t{32} << 20;
/// Freed pages beyond this many bytes go back to the system.
constexpr std::size_t mostKept = std::size_t{32} << 20;

std::byte *mapAligned(std::size_t size, std::size_t alignment) {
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

/// Runs shorter than a huge page. They are cut from slabs and used again, so most need no system call.
class Pool {
public:
  /// Four lengths to each doubling.
  static std::size_t lengthFor(std::size_t size) {
    return roundUp(size, std::max<std::size_t>(pageSize(), std::bit_floor(size) / 4));
  }

  std::byte *take(std::size_t length) {
    Spares &spares = spares_[length];
    if (!spares.used.empty()) {
      kept_ -= length;
      return static_cast<std::byte *>(std::memset(pop(spares.used), 0, length));
    }
    if (!spares.zeroed.empty()) return pop(spares.zeroed);
    if (length > left_) {
      std::byte *slab = mapAligned(slabSize, pageSize());
      if (!slab) return nullptr;
      // Neighbouring runs, such as the rows of a T**, may belong to different ranks.
      madvise(slab, slabSize, MADV_NOHUGEPAGE);
      next_ = slab;
      left_ = slabSize;
    }
    left_ -= length;
    next_ += length;
    return next_ - length;
  }

  void give(std::byte *begin, std::size_t length) {
    if (kept_ + length > mostKept && madvise(begin, length, MADV_DONTNEED) == 0) {
      spares_[length].zeroed.push_back(begin);
      return;
    }
    kept_ += length;
    spares_[length].used.push_back(begin);
  }

private:
  struct Spares {
    std::vector<std::byte *> used, zeroed;
  };

  static std::byte *pop(std::vector<std::byte *> &runs) {
    std::byte *run = runs.back();
    runs.pop_back();
    return run;
  }

  std::map<std::size_t, Spares> spares_;
  std::byte *next_ = nullptr;
  std::size_t left_ = 0, kept_ = 0;
};

Pool &pool() {
  static auto *const instance = new Pool;
  return *instance;
}

/// Huge pages are contiguous in the caches too, so a[i] and b[i] would compete for one set if both arrays
/// started on the boundary. Successive arrays start a different number of pages after it.
std::size_t nextStagger() {
  static std::size_t count = 0;
  return count++ * 5 % 32 * pageSize();
}

} // namespace

PageRun takePages(std::size_t size, std::size_t alignment) {
  const std::size_t page = pageSize();
  if (const std::size_t length = Pool::lengthFor(size); length < hugePage && alignment <= page) {
    std::byte *begin = pool().take(length);
    return begin ? PageRun{begin, begin, begin + length} : PageRun{};
  }
  const std::size_t stagger = alignment <= page ? nextStagger() : 0;
  std::size_t length = std::max(roundUp(stagger + size, page), hugePage);
  // A tail of small pages is slow to protect, and a huge one may be mostly waste.
  if (roundUp(length, hugePage) - length <= length / 8) length = roundUp(length, hugePage);
  std::byte *begin = mapAligned(length, std::max(alignment, hugePage));
  if (!begin) return {};
  madvise(begin, length, MADV_HUGEPAGE);
  return {begin, begin + stagger, begin + length};
}

void returnPages(const PageRun &run) {
  const std::size_t length = run.end - run.begin;
  if (length < hugePage)
    pool().give(run.begin, length);
  else
    munmap(run.begin, length);
}

} // namespace hpdl::memory
