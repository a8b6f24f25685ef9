#include "platform/LibcHeap.h"

#include "platform/Interpose.h"

#include <dlfcn.h>

namespace hpdl::platform::libc {
namespace {

using Function = std::size_t (*)(void *);

Function originalUsableSize() {
  static constinit std::atomic<Function> known = nullptr;
  if (known == nullptr) {
    // That of whichever library has the allocator: tcmalloc defines glibc's own names too.
    Dl_info library{};
    dladdr(nextDefinition("__libc_malloc"), &library);
    known = reinterpret_cast<Function>(
        dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "malloc_usable_size"));
  }
  return known;
}

/// As for interposed functions, and because the loader allocates.
[[gnu::constructor(101)]] void findAtStart() { originalUsableSize(); }

} // namespace

std::size_t usableSize(void *start) { return originalUsableSize()(start); }

} // namespace hpdl::platform::libc
