#include "memory/PassingPages.h"

#include "base/Context.h"
#include "base/Failure.h"
#include "memory/Heaps.h"
#include "memory/Pages.h"
#include "platform/AddressSpace.h"

#include <malloc.h>
#include <mutex>
#include <span>
#include <sys/mman.h>
#include <utility>

namespace hpdl::memory {
namespace {

constexpr std::uintptr_t ringStart = platform::freshPagesEnd, ringEnd = platform::passingPagesEnd;
constexpr std::size_t mostKept = std::size_t{32} << 20;

std::mutex mutex;
std::uintptr_t next = ringStart;
/// They are at addresses that no call has had.
std::span<char> spare;

/// Null if there is no room.
char *mapNext(std::size_t length) {
  if (next + length > ringEnd) next = ringStart;
  const std::uintptr_t start = std::exchange(next, next + length);
  return platform::mapAt(start, length) ? reinterpret_cast<char *>(start) : nullptr;
}

} // namespace

PassingPages::PassingPages(std::size_t size) {
  if (size == 0) return;
  const KeepErrno error;
  const std::lock_guard lock(mutex);
  if (spare.size() >= size) {
    length_ = spare.size();
    start_ = std::exchange(spare, {}).data();
    return;
  }
  const std::size_t length = roundUp(size, pageSize());
  // A sanitizer or valgrind reports the use of a freed block by itself.
  start_ = hasFixedAddresses() ? mapNext(length) : nullptr;
  length_ = start_ != nullptr ? length : 0;
  if (start_ == nullptr) start_ = static_cast<char *>(memalign(pageSize(), size));
  if (start_ == nullptr) fail({}, "there is no memory for the arguments of a call");
}

PassingPages::~PassingPages() {
  if (length_ == 0) {
    std::free(start_);
    return;
  }
  const KeepErrno error;
  const std::lock_guard lock(mutex);
  char *place = length_ <= mostKept ? mapNext(length_) : nullptr;
  if (place == nullptr || mremap(start_, length_, length_, MREMAP_MAYMOVE | MREMAP_FIXED, place) != place)
    munmap(start_, length_);
  if (!spare.empty()) munmap(spare.data(), spare.size());
  spare = {place, place != nullptr ? length_ : 0};
}

bool PassingPages::mayHaveHeld(const void *address) {
  return reinterpret_cast<std::uintptr_t>(address) - ringStart < ringEnd - ringStart;
}

} // namespace hpdl::memory
