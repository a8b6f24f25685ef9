#include "io/Callers.h"

#include "platform/Objects.h"
#include "platform/Sanitizers.h"

#include <algorithm>

namespace hpdl::io {
namespace {

struct Library {
  std::string_view name;
  /// The one call that it makes for the program.
  std::string_view exception = {};
  platform::AddressRange code = {};
};

/// These have threads whose timing never shows in a result. They read the clock as often as they like, and
/// name shared memory after the process id. FFTW opens wisdom files. The allocators make raw system calls. So
/// do the hooks that UCX, Open MPI and libfabric patch into the C library's mmap and its relatives.
constexpr Library privateLibraries[] = {{"libomp"},      {"libiomp"},     {"libgomp"}, {"libfftw3", "fopen"},
                                        {"libopenblas"}, {"libblis"},     {"libmkl"},  {"libjemalloc"},
                                        {"libtcmalloc"}, {"libmimalloc"}, {"libucm"},  {"libopen-pal"},
                                        {"libfabric"}};
[[gnu::init_priority(101)]] std::vector<Library> loaded;

platform::AddressRange sanitizer;

} // namespace

void findPrivateCode() {
  sanitizer = platform::sanitizerCode();
  for (const platform::LoadedObject &object : platform::loadedObjects())
    for (const Library &library : privateLibraries)
      if (object.name.starts_with(library.name)) loaded.push_back({library.name, library.exception, object});
}

bool isPrivateCall(const void *caller, std::string_view call) {
  // A sanitizer passes the program's calls on, but its allocator and its reports make calls of their own.
  if (sanitizer.holds(caller)) caller = platform::callerOf(caller);
  return sanitizer.holds(caller) || std::ranges::any_of(loaded, [&](const Library &library) {
           return library.code.holds(caller) && call != library.exception;
         });
}

} // namespace hpdl::io
