#include "base/Hooks.h"

#include "coherence/JoinedRows.h"
#include "execute/Arrivals.h"
#include "execute/Program.h"
#include "memory/Faults.h"
#include "memory/Heaps.h"

namespace hpdl::hooks {

void makeCurrent(const void *start, std::size_t size) {
  if (context() == Context::Alone || size == 0) return;
  if (memory::checkAccess != nullptr) memory::checkAccess(start);
  memory::WriteWatch::allowWrites(start, size);
  const RuntimeCall call;
  Array *array = call->arrays.recorded(addressOf(start));
  if (array == nullptr) return;
  const Int offset = addressOf(start) - array->block.start;
  const auto length = static_cast<Int>(std::min<std::size_t>(size, array->block.size - offset));
  if (call.caller() == Context::Replicated)
    return call->closing.makeCurrent(*array, {offset, offset + length}, call->place());
  // This rank is on its own, so the call counts as an access by its code.
  const Region missing = array->guarded & array->state->stale & Region(Run{offset, offset + length});
  if (!missing.empty()) call->faulted(array->block.start + missing.hull().begin, call.caller());
  array->unprotect();
}

void makeAllCurrent() {
  const RuntimeCall call;
  for (Array *array : call->arrays.spread())
    call->closing.makeCurrent(*array, {0, array->block.size}, call->place());
}

bool releasing(const void *start, bool contentsMatter) {
  const RuntimeCall call;
  if (arrivals::checkRelease != nullptr) arrivals::checkRelease(start);
  if (call.caller() == Context::Replicated) arrivals::complete();
  Array *array = call->arrays.recorded(addressOf(start));
  if (array == nullptr) return true;
  const bool isRow = array->block.slot != 0;
  const Run slot = array->block.slotAt(addressOf(start)),
            bytes{slot.begin - array->block.start, slot.end - array->block.start};
  const bool spread = array->state->stale.overlaps(bytes);
  if (call.caller() == Context::Replicated && isRow) {
    if (contentsMatter) call->closing.makeCurrent(*array, bytes, call->place());
    // Otherwise some ranks have freed it before, and so still have it.
    if (!memory::Resynchronisation::isActive()) freeRow(call->arrays, *array, slot.begin, contentsMatter);
  } else if (call.caller() == Context::Replicated) {
    if (contentsMatter)
      call->arrays.gather(*array, array->state->stale,
                          observe::siteAt(call->place(), observe::SiteKind::Realloc));
  } else if (call->inSharedConstruct() && (spread || call->executor->delivers(array->block))) {
    // The other ranks keep their copies, and may go on asking this one for its part.
    if (spread && contentsMatter) call->executor->giveUp(Reason::SpreadArrayMoved);
    array->unprotect();
    return false;
  } else if (spread) {
    fail(call->place(), "an array that is spread over the ranks was freed or reallocated in 'local' or by "
                        "another thread; first make it whole with 'decompose' and '*'");
  }
  if (!isRow) call->arrays.drop(*array);
  return !isRow;
}

bool faulted(const void *address) {
  if (context() == Context::Alone) return false;
  const RuntimeCall call;
  return call->faulted(addressOf(address), call.caller());
}

} // namespace hpdl::hooks
