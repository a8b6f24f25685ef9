#include "base/Hooks.h"

#include "loop/Program.h"
#include "loop/World.h"

namespace hpdl::hooks {

void makeCurrent(const void *start, std::size_t size) {
  if (context() == Context::Alone || size == 0) return;
  memory::WriteWatch::allowWrites(start, size);
  const Visit visit;
  Array *array = visit->arrays.recorded(addressOf(start));
  if (array == nullptr) return;
  if (visit->construct) return array->unprotect();
  const Int offset = addressOf(start) - array->block.start;
  const auto length = static_cast<Int>(std::min<std::size_t>(size, array->block.size - offset));
  visit->closing.makeCurrent(*array, {offset, offset + length}, visit->place());
}

void makeAllCurrent() {
  const Visit visit;
  for (Array *array : visit->arrays.spread())
    visit->closing.makeCurrent(*array, {0, array->block.size}, visit->place());
}

void releasing(const void *start, bool contentsMatter) {
  const bool together = context() == Context::Replicated;
  const Visit visit;
  Array *array = visit->arrays.recorded(addressOf(start));
  if (array == nullptr) return;
  if (together && contentsMatter)
    visit->arrays.gather(*array, array->state->stale, observe::siteAt(visit->place(), "realloc"));
  // The other ranks would go on asking this one for its part.
  if (!together &&
      (!array->state->stale.empty() || (visit->construct && visit->construct->delivers(array->block))))
    fail(visit->place(),
         std::string("an array that is spread over the ranks was freed or reallocated ") +
             (visit->construct ? "inside this construct" : "by another thread after this line") +
             "; first make it whole with 'decompose' and '*'");
  visit->arrays.drop(*array);
}

bool faulted(const void *address) {
  if (context() == Context::Alone) return false;
  const Visit visit;
  return visit->closing.faulted(addressOf(address), visit->place());
}

} // namespace hpdl::hooks
