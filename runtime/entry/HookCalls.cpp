#include "base/Hooks.h"

#include "execute/Program.h"

namespace hpdl::hooks {

void makeCurrent(const void *start, std::size_t size) {
  if (context() == Context::Alone || size == 0) return;
  memory::WriteWatch::allowWrites(start, size);
  const bool together = context() == Context::Replicated;
  const RuntimeCall call;
  Array *array = call->arrays.recorded(addressOf(start));
  if (array == nullptr) return;
  if (!together) return array->unprotect();
  const Int offset = addressOf(start) - array->block.start;
  const auto length = static_cast<Int>(std::min<std::size_t>(size, array->block.size - offset));
  call->closing.makeCurrent(*array, {offset, offset + length}, call->place());
}

void makeAllCurrent() {
  const RuntimeCall call;
  for (Array *array : call->arrays.spread())
    call->closing.makeCurrent(*array, {0, array->block.size}, call->place());
}

void releasing(const void *start, bool contentsMatter) {
  const bool together = context() == Context::Replicated;
  const RuntimeCall call;
  Array *array = call->arrays.recorded(addressOf(start));
  if (array == nullptr) return;
  if (together && contentsMatter)
    call->arrays.gather(*array, array->state->stale,
                        observe::siteAt(call->place(), observe::SiteKind::Realloc));
  // The other ranks would go on asking this one for its part.
  if (!together &&
      (!array->state->stale.empty() || (call->inSharedConstruct() && call->executor->delivers(array->block))))
    fail(call->place(),
         std::string("an array that is spread over the ranks was freed or reallocated ") +
             (call->inSharedConstruct() ? "inside this construct" : "by another thread after this line") +
             "; first make it whole with 'decompose' and '*'");
  call->arrays.drop(*array);
}

bool faulted(const void *address) {
  if (context() == Context::Alone) return false;
  const RuntimeCall call;
  return call->closing.faulted(addressOf(address), call->place());
}

} // namespace hpdl::hooks
