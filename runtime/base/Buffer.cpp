#include "base/Buffer.h"

#include "base/BufferSource.h"
#include "base/Context.h"

#include <map>
#include <memory>
#include <mutex>
#include <sys/mman.h>

namespace hpdl {
namespace {

constexpr std::size_t hugePage = std::size_t{2} << 20, large = 2 * hugePage, mostSpare = 4;

struct LargeBlocks {
  std::mutex mutex;
  std::map<void *, std::size_t> inUse;
  std::multimap<std::size_t, void *> spare;
};

LargeBlocks &largeBlocks() {
  static auto *const blocks = new LargeBlocks;
  return *blocks;
}

void advise(void *start, std::size_t size, int advice) {
  const KeepErrno error;
  std::align(hugePage, hugePage, start, size);
  madvise(start, size / hugePage * hugePage, advice);
}

} // namespace

void *allocateBuffer(std::size_t size) {
  if (size < large) return ::operator new(size);
  if (bufferSource.take != nullptr) return bufferSource.take(size);
  auto &[mutex, inUse, spare] = largeBlocks();
  const std::scoped_lock lock(mutex);
  if (const auto fit = spare.lower_bound(size); fit != spare.end()) {
    void *const start = inUse.emplace(fit->second, fit->first).first->first;
    spare.erase(fit);
    return start;
  }
  // They are all too small, and would add to the peak.
  for (const auto &[itsSize, start] : spare) ::operator delete(start);
  spare.clear();
  void *const start = inUse.emplace(::operator new(size), size).first->first;
  advise(start, size, MADV_HUGEPAGE);
  return start;
}

void freeBuffer(void *start, std::size_t size) {
  if (size < large) return ::operator delete(start);
  if (bufferSource.give != nullptr) return bufferSource.give(start, size);
  auto &[mutex, inUse, spare] = largeBlocks();
  const std::scoped_lock lock(mutex);
  size = inUse.extract(start).mapped();
  advise(start, size, MADV_FREE);
  spare.emplace(size, start);
  if (spare.size() > mostSpare) ::operator delete(spare.extract(spare.begin()).mapped());
}

} // namespace hpdl
