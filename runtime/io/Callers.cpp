#include "io/Callers.h"

#include "process/Objects.h"

#include <algorithm>
#include <dlfcn.h>
#include <unwind.h>

namespace hpdl::serial {
namespace {

struct Library {
  std::string_view name;
  /// The one call that it makes for the program.
  std::string_view exception = {};
  LoadedObject object = {};
};

/// These read the clock as often as they like, and name shared memory after the process id. FFTW opens wisdom
/// files.
constexpr Library privateLibraries[] = {{"libomp"}, {"libiomp"}, {"libgomp"}, {"libfftw3", "fopen"}};
[[gnu::init_priority(101)]] std::vector<Library> loaded;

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
    for (const Library &library : privateLibraries)
      if (object.name.starts_with(library.name)) loaded.push_back({library.name, library.exception, object});
  }
}

bool isPrivateCall(const void *caller, std::string_view call) {
  // A sanitizer passes the program's calls on, but its allocator and its reports make calls of their own.
  if (sanitizer.holds(caller)) caller = callerOf(caller);
  return sanitizer.holds(caller) || std::ranges::any_of(loaded, [&](const Library &library) {
           return library.object.holds(caller) && call != library.exception;
         });
}

} // namespace hpdl::serial
