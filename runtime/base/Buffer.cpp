#include "base/Buffer.h"

#include "base/Context.h"

#include <memory>
#include <sys/mman.h>

namespace hpdl {

void *allocateBuffer(std::size_t size) {
  constexpr std::size_t hugePage = std::size_t{2} << 20;
  void *const block = ::operator new(size);
  void *start = block;
  if (std::align(hugePage, hugePage, start, size) != nullptr) {
    const KeepErrno error;
    madvise(start, size / hugePage * hugePage, MADV_HUGEPAGE);
  }
  return block;
}

} // namespace hpdl
