#include "memory/SanitizerBlocks.h"

#include "base/Context.h"
#include "base/Hooks.h"
#include "memory/BlockTable.h"
#include "platform/Sanitizers.h"

#include <algorithm>
#include <cstring>

namespace hpdl::memory {
namespace {

/// The block that replicated code allocated last.
Block newest;

void allocated(void *start, std::size_t size) {
  const Context caller = context();
  // MPI never frees much of what it and its threads allocate, which must not fail the program's leak check.
  if (caller != Context::Replicated && caller != Context::Apart) platform::excuseFromLeakCheck(start);
  if (caller != Context::Replicated || size == 0) return;
  std::memset(start, 0, size);
  table::add(start, size);
  newest = {static_cast<std::byte *>(start), size};
}

void freeing(void *start) {
  const std::optional<Block> block = table::startingAt(start);
  if (!block) return;
  if (block->watched && context() != Context::Alone) {
    const Block moved = newest;
    const bool contentsMatter = context() == Context::Replicated && platform::sanitizerIsReallocating();
    hooks::releasing(start, contentsMatter);
    // The sanitizer has copied the block already, when parts of it were out of date.
    if (contentsMatter) std::memcpy(moved.start, start, std::min(moved.size, block->size));
  }
  table::remove(start, Disposal::Retire);
}

} // namespace

void recordSanitizerBlocks() { platform::followSanitizer(allocated, freeing); }

} // namespace hpdl::memory
