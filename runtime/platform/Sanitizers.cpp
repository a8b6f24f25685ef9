#include "platform/Sanitizers.h"

#include "base/Context.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <execinfo.h>
#include <unwind.h>
#include <utility>

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*)(void *, std::size_t), void (*)(void *));
[[gnu::weak]] int __sanitizer_get_ownership(const void *);
[[gnu::weak]] void *__asan_region_is_poisoned(void *, std::size_t);
[[gnu::weak]] void __lsan_ignore_object(const void *);
}
#pragma GCC visibility pop

namespace hpdl::platform {
namespace {

/// Clang links a sanitizer into the executable, where these functions show how far it extends.
constexpr const char *landmarks[] = {"__interceptor_malloc",     "__asan_init",
                                     "__lsan_ignore_object",     "__sanitizer_set_report_path",
                                     "__sanitizer_symbolize_pc", "__ubsan_handle_add_overflow",
                                     "__asan_get_free_stack",    "__sanitizer_get_ownership"};

// Only the call stack tells realloc from an allocation, a copy and a free. The sanitizer's functions have no
// reliable names, so a trial finds a return address that only realloc leaves.
using CallStack = std::array<void *, 16>;
CallStack *volatile trial = nullptr;
void *reallocMark = nullptr, *reallocArrayMark = nullptr;
void (*freeingHook)(void *) = nullptr;

CallStack callStack() {
  const ContextScope scope(Context::Runtime);
  CallStack stack{};
  backtrace(stack.data(), stack.size());
  return stack;
}

/// The return address in the sanitizer's entry point. Frames further in are shared with free or delete.
[[gnu::noinline]] void *findMark(bool ofArray) {
  constexpr std::size_t sizeThatMoves = std::size_t{16} << 10;
  CallStack stack = callStack(); // The first call loads the unwinder, which allocates.
  void *volatile block = std::malloc(1);
  trial = &stack;
  // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage)
  block = ofArray ? reallocarray(block, sizeThatMoves, 1) : std::realloc(block, sizeThatMoves);
  std::free(block);
  return std::ranges::find(stack, __builtin_return_address(0))[-2];
}

void onFree(void *start) {
  if (trial) {
    CallStack &wanted = *std::exchange(trial, nullptr);
    wanted = callStack();
  }
  freeingHook(start);
}

} // namespace

bool underSanitizer() { return __sanitizer_get_ownership && __sanitizer_install_malloc_and_free_hooks; }

void followSanitizer(void (*allocated)(void *, std::size_t), void (*freeing)(void *)) {
  freeingHook = freeing;
  __sanitizer_install_malloc_and_free_hooks(allocated, onFree);
  reallocMark = findMark(false);
  reallocArrayMark = findMark(true);
}

bool sanitizerIsReallocating() {
  return std::ranges::any_of(callStack(),
                             [](void *frame) { return frame == reallocMark || frame == reallocArrayMark; });
}

void excuseFromLeakCheck(const void *start) {
  if (__lsan_ignore_object) __lsan_ignore_object(start);
}

std::size_t withoutRedZone(std::byte *start, std::size_t size) {
  const void *guard = __asan_region_is_poisoned ? __asan_region_is_poisoned(start, size) : nullptr;
  return guard ? static_cast<const std::byte *>(guard) - start : size;
}

AddressRange sanitizerCode() {
  const std::optional<LoadedObject> object = objectHolding(definitionOf(landmarks[0]));
  if (!object) return {};
  if (!object->name.empty()) return {object->start, object->end};
  AddressRange code;
  for (const char *name : landmarks) {
    const void *landmark = definitionOf(name);
    if (!object->holds(landmark)) continue;
    code.start = std::min(code.start, reinterpret_cast<std::uintptr_t>(landmark));
    code.end = std::max(code.end, reinterpret_cast<std::uintptr_t>(landmark));
  }
  return code;
}

const void *callerOf(const void *code) {
  struct Search {
    const void *code, *caller = nullptr;
    bool passed = false;
  } search{code};
  const auto visit = [](_Unwind_Context *frame, void *state) {
    auto &search = *static_cast<Search *>(state);
    const auto *at = reinterpret_cast<const void *>(_Unwind_GetIP(frame));
    if (search.passed) search.caller = at;
    search.passed = at == search.code;
    return search.caller ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.caller;
}

} // namespace hpdl::platform
