#include "memory/Sanitizer.h"

#include "base/Context.h"
#include "base/Hooks.h"
#include "memory/LargeBlocks.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <execinfo.h>
#include <utility>

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*)(void *, std::size_t), void (*)(void *));
[[gnu::weak]] int __sanitizer_get_ownership(const void *);
[[gnu::weak]] void *__asan_region_is_poisoned(void *, std::size_t);
[[gnu::weak]] void __lsan_ignore_object(const void *);
}
#pragma GCC visibility pop

namespace hpdl::memory {
namespace {

/// The block that replicated code allocated last.
Block newest;

// The hooks see realloc as an allocation, a copy and a free, and only the call stack tells it from those
// three. The sanitizer's functions have no reliable names, so a trial finds a return address that only
// realloc leaves.
using CallStack = std::array<void *, 16>;
CallStack *volatile trial = nullptr;
void *reallocMark = nullptr, *reallocArrayMark = nullptr;

CallStack callStack() {
  const ContextScope scope(Context::Runtime);
  CallStack stack{};
  backtrace(stack.data(), stack.size());
  return stack;
}

/// The return address in the sanitizer's entry point. Frames further in are shared with free or delete.
[[gnu::noinline]] void *findMark(bool ofArray) {
  CallStack stack = callStack(); // The first call loads the unwinder, which allocates.
  void *volatile block = std::malloc(1);
  trial = &stack;
  // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage)
  block = ofArray ? reallocarray(block, largeSize, 1) : std::realloc(block, largeSize);
  std::free(block);
  return std::ranges::find(stack, __builtin_return_address(0))[-2];
}

bool insideRealloc() {
  return std::ranges::any_of(callStack(),
                             [](void *frame) { return frame == reallocMark || frame == reallocArrayMark; });
}

void allocated(void *start, std::size_t size) {
  const Context caller = context();
  // MPI never frees much of what it and its threads allocate, which must not fail the program's leak check.
  if (caller != Context::Replicated && caller != Context::Apart && __lsan_ignore_object)
    __lsan_ignore_object(start);
  if (caller != Context::Replicated || size == 0) return;
  std::memset(start, 0, size);
  if (size >= largeSize)
    large::add(start, size);
  else
    small::add(start, size);
  newest = {static_cast<std::byte *>(start), size};
}

void freeing(void *start) {
  if (trial) {
    CallStack &wanted = *std::exchange(trial, nullptr);
    wanted = callStack();
  }
  std::optional<Block> block = small::startingAt(start);
  if (!block) block = large::holding(start);
  if (!block || block->start != start) return;
  if (block->watched && context() != Context::Alone) {
    const Block moved = newest;
    const bool contentsMatter = context() == Context::Replicated && insideRealloc();
    hooks::releasing(start, contentsMatter);
    // The sanitizer has copied the block already, when parts of it were out of date.
    if (contentsMatter) std::memcpy(moved.start, start, std::min(moved.size, block->size));
  }
  if (block->size >= largeSize)
    large::remove(start);
  else
    small::remove(*block);
}

} // namespace

bool underSanitizer() { return __sanitizer_get_ownership && __sanitizer_install_malloc_and_free_hooks; }

void followSanitizer() {
  if (!underSanitizer()) return;
  __sanitizer_install_malloc_and_free_hooks(allocated, freeing);
  reallocMark = findMark(false);
  reallocArrayMark = findMark(true);
}

std::size_t withoutRedZone(std::byte *start, std::size_t size) {
  const void *guard = __asan_region_is_poisoned ? __asan_region_is_poisoned(start, size) : nullptr;
  return guard ? static_cast<const std::byte *>(guard) - start : size;
}

} // namespace hpdl::memory
