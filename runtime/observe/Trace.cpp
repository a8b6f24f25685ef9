#include "observe/Trace.h"

#include "transport/World.h"

#include <dlfcn.h>

namespace hpdl::observe {

std::unique_ptr<Observer> makeTrace(const std::filesystem::path &folder) {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void *>(&makeTrace), &runtime);
  const auto path = std::filesystem::path(runtime.dli_fname).replace_filename("libhpdl_trace.so");
  void *module = dlopen(path.c_str(), RTLD_NOW);
  void *open = module == nullptr ? nullptr : dlsym(module, "hpdl_open_trace");
  if (open == nullptr) world::fail({}, std::string("HPDL_TRACE cannot load its OTF2 writer: ") + dlerror());
  const TraceHost host{world::rank(), world::size(), {world::rank(), world::size()}, now, unify, world::fail};
  return std::unique_ptr<Observer>(reinterpret_cast<decltype(&hpdl_open_trace)>(open)(host, folder.c_str()));
}

} // namespace hpdl::observe
