// The standard definitions of new and delete. They differ from libstdc++'s in that they may make lone blocks,
// and that valgrind leaves them alone, so that what C++ code allocates there is still recorded.
#include "base/Context.h"
#include "memory/BlockTable.h"
#include "platform/Interpose.h"

#include <algorithm>
#include <cstdlib>
#include <malloc.h>
#include <new>

namespace {

using Size = std::size_t;
using Align = std::align_val_t;

void *allocateBlock(Size size) {
  using namespace hpdl;
  if (memory::table::wantsLoneBlocks.load(std::memory_order_relaxed) && size < memory::largeSize &&
      context() == Context::Replicated)
    if (void *start = memory::table::allocateLone(size)) return start;
  return std::malloc(size);
}

template <class Allocate> void *orThrow(Allocate allocate) {
  for (;;) {
    if (void *start = allocate()) return start;
    const std::new_handler handler = std::get_new_handler();
    if (!handler) throw std::bad_alloc();
    handler();
  }
}

template <class Allocate> void *orNull(Allocate allocate) {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

} // namespace

#define DEFINE(symbol, Result, parameters, value)                                                            \
  extern "C" Result hpdl##symbol parameters { return value; }                                                \
  HPDL_REPLACE_ALLOCATOR(symbol, hpdl##symbol)

// A program may replace only the simplest forms, so the others must call those. Arguments that only select a
// form come last, and are left out.
DEFINE(_Znwm, void *, (Size n), orThrow([=] { return allocateBlock(std::max<Size>(n, 1)); }));
DEFINE(_Znam, void *, (Size n), operator new(n));
DEFINE(_ZnwmRKSt9nothrow_t, void *, (Size n), orNull([=] { return operator new(n); }));
DEFINE(_ZnamRKSt9nothrow_t, void *, (Size n), orNull([=] { return operator new[](n); }));
DEFINE(_ZnwmSt11align_val_t, void *, (Size n, Align a), orThrow([=] { return memalign(Size(a), n); }));
DEFINE(_ZnamSt11align_val_t, void *, (Size n, Align a), operator new(n, a));
DEFINE(_ZnwmSt11align_val_tRKSt9nothrow_t, void *, (Size n, Align a),
       orNull([=] { return operator new(n, a); }));
DEFINE(_ZnamSt11align_val_tRKSt9nothrow_t, void *, (Size n, Align a),
       orNull([=] { return operator new[](n, a); }));
DEFINE(_ZdlPv, void, (void *p), std::free(p));
DEFINE(_ZdaPv, void, (void *p), operator delete(p));
DEFINE(_ZdlPvm, void, (void *p), operator delete(p));
DEFINE(_ZdaPvm, void, (void *p), operator delete[](p));
DEFINE(_ZdlPvRKSt9nothrow_t, void, (void *p), operator delete(p));
DEFINE(_ZdaPvRKSt9nothrow_t, void, (void *p), operator delete[](p));
DEFINE(_ZdlPvSt11align_val_t, void, (void *p), std::free(p));
DEFINE(_ZdaPvSt11align_val_t, void, (void *p, Align a), operator delete(p, a));
DEFINE(_ZdlPvmSt11align_val_t, void, (void *p, Size, Align a), operator delete(p, a));
DEFINE(_ZdaPvmSt11align_val_t, void, (void *p, Size, Align a), operator delete[](p, a));
DEFINE(_ZdlPvSt11align_val_tRKSt9nothrow_t, void, (void *p, Align a), operator delete(p, a));
DEFINE(_ZdaPvSt11align_val_tRKSt9nothrow_t, void, (void *p, Align a), operator delete[](p, a));
