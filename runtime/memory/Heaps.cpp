#include "memory/Heaps.h"

#include "memory/BlockTable.h"
#include "memory/Slabs.h"
#include "platform/Interpose.h"
#include "platform/Objects.h"

namespace hpdl::memory {
namespace {

bool fixed = true;
platform::AddressRange executable, runtime, cLibrary;

/// How many initialisers of local statics this thread is in.
[[gnu::tls_model("initial-exec")]] thread_local int initialisers = 0;

} // namespace

void startHeaps(bool fixedAddresses) {
  fixed = fixedAddresses;
  for (const platform::LoadedObject &object : platform::loadedObjects()) {
    if (object.name.empty()) executable = object;
    if (object.holds(&fixed)) runtime = object;
    if (object.isCLibrary()) cLibrary = object;
  }
}

bool hasFixedAddresses() { return fixed; }

Heap heapOf(const void *caller) {
  if (initialisers > 0) return Heap::LocalStatics;
  // `new` is the runtime's.
  if (runtime.holds(caller) || executable.holds(caller)) return Heap::Program;
  return cLibrary.holds(caller) ? Heap::CLibrary : Heap::Libraries;
}

Resynchronisation::Resynchronisation() { active_ = true; }

Resynchronisation::~Resynchronisation() {
  active_ = false;
  for (const void *start : starts_)
    if (slabs::contain(start))
      slabs::reuseIfRetired(start);
    else
      table::reuseIfRetired(start);
}

// C++ calls these around the initialiser of a local static.
HPDL_INTERPOSE(int, __cxa_guard_acquire, (void *guard)) {
  const int isFirst = original()(guard);
  initialisers += isFirst;
  return isFirst;
}
HPDL_INTERPOSE(void, __cxa_guard_release, (void *guard)) {
  initialisers--;
  original()(guard);
}
HPDL_INTERPOSE(void, __cxa_guard_abort, (void *guard)) {
  initialisers--;
  original()(guard);
}

} // namespace hpdl::memory
