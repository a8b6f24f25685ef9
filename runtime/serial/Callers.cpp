#include "serial/Callers.h"

#include "process/Objects.h"

#include <algorithm>
#include <dlfcn.h>
#include <unwind.h>

namespace hpdl::serial {
namespace {

/// These read the clock as often as they like, and name shared memory after the process id.
constexpr std::string_view privateNames[] = {"libomp", "libiomp", "libgomp", "libfftw3"};
[[gnu::init_priority(101)]] std::vector<LoadedObject> privateLibraries;

/// Clang links a sanitizer into the executable, where these functions show how far it extends.
constexpr const char *sanitizerLandmarks[] = {"__interceptor_malloc",     "__asan_init",
                                              "__lsan_ignore_object",     "__sanitizer_set_report_path",
                                              "__sanitizer_symbolize_pc", "__ubsan_handle_add_overflow",
                                              "__asan_get_free_stack",    "__sanitizer_get_ownership"};
LoadedObject sanitizer;

const void *callerOf(const void *code) {
  struct Search {
    const void *code, *caller = nullptr;
    bool passed = false;
  } search{code};
  auto visit = [](_Unwind_Context *frame, void *state) {
    auto &search = *static_cast<Search *>(state);
    auto *at = reinterpret_cast<const void *>(_Unwind_GetIP(frame));
    if (search.passed) search.caller = at;
    search.passed = at == search.code;
    return search.caller ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.caller;
}

void findSanitizer(const LoadedObject &object) {
  if (!object.holds(dlsym(RTLD_DEFAULT, sanitizerLandmarks[0]))) return;
  if (!object.name.empty()) sanitizer = object;
  for (const char *name : sanitizerLandmarks) {
    void *landmark = dlsym(RTLD_DEFAULT, name);
    if (!object.holds(landmark)) continue;
    sanitizer.start = std::min(sanitizer.start, reinterpret_cast<std::uintptr_t>(landmark));
    sanitizer.end = std::max(sanitizer.end, reinterpret_cast<std::uintptr_t>(landmark));
  }
}

} // namespace

void findPrivateCode() {
  for (const LoadedObject &object : loadedObjects()) {
    findSanitizer(object);
    for (std::string_view name : privateNames)
      if (object.name.starts_with(name)) privateLibraries.push_back(object);
  }
}

bool isPrivateCode(const void *caller) {
  // A sanitizer passes the program's calls on, but its allocator and its reports make calls of their own.
  if (sanitizer.holds(caller)) caller = callerOf(caller);
  return sanitizer.holds(caller) || std::ranges::any_of(privateLibraries, [&](const LoadedObject &object) {
           return object.holds(caller);
         });
}

} // namespace hpdl::serial
