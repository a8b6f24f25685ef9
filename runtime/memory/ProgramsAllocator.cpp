#include "memory/ProgramsAllocator.h"

#include "base/Hash.h"
#include "memory/Heaps.h"
#include "memory/Pages.h"
#include "platform/Objects.h"
#include "platform/Sanitizers.h"

#include <span>
#include <sys/mman.h>

namespace hpdl::memory {
namespace {

/// Leaves out the pages that have never been touched, which may be most of a huge array. It does not
/// allocate.
std::uint64_t hashOfTouchedPages(platform::AddressRange range) {
  const std::size_t page = pageSize();
  std::uint64_t hash = 0;
  unsigned char resident[4096];
  for (std::uintptr_t first = range.start / page * page; first < range.end; first += sizeof resident * page) {
    const std::size_t count = std::min(sizeof resident, roundUp(range.end - first, page) / page);
    if (mincore(reinterpret_cast<void *>(first), count * page, resident) != 0) continue;
    for (std::size_t k = 0; k < count; k++) {
      if (!(resident[k] & 1)) continue;
      for (const std::uint64_t &word :
           std::span(reinterpret_cast<std::uint64_t *>(first + k * page), page / 8))
        if (word != 0) hash = mixHash(hash, word, reinterpret_cast<std::uintptr_t>(&word));
    }
  }
  return hash;
}

} // namespace

bool programsNewHasState() {
  const auto allocate = static_cast<void *(*)(std::size_t)>(operator new);
  const std::optional<platform::LoadedObject> object =
      platform::objectHolding(reinterpret_cast<void *>(allocate));
  if (!object || !object->name.empty() || platform::underSanitizer()) return false;
  // The first call may bind symbols, and the first hash may bring in pages.
  void *volatile block = operator new(1);
  operator delete(block);
  hashOfTouchedPages(object->writable);
  const std::uint64_t before = hashOfTouchedPages(object->writable);
  block = operator new(1);
  const bool changed = hashOfTouchedPages(object->writable) != before;
  operator delete(block);
  return changed;
}

} // namespace hpdl::memory
