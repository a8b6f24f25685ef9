// The files that this process has mapped so that it shares their pages. Call it in Context::Runtime.
#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

namespace hpdl::platform {

struct SharedMapping {
  void *start = nullptr;
  std::size_t size = 0;
  off_t offset = 0;
  bool writable = false;
  std::string path;
};

std::vector<SharedMapping> sharedMappings();

} // namespace hpdl::platform
