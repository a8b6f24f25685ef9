#include "platform/Mappings.h"

#include <cstdio>
#include <fstream>

namespace hpdl::platform {

std::vector<SharedMapping> sharedMappings() {
  std::vector<SharedMapping> mappings;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    unsigned long start = 0, end = 0, offset = 0;
    char access[5] = "";
    int path = 0;
    if (std::sscanf(line.c_str(), "%lx-%lx %4s %lx %*s %*s %n", &start, &end, access, &offset, &path) == 4 &&
        access[3] == 's')
      mappings.push_back({reinterpret_cast<void *>(start), end - start, static_cast<off_t>(offset),
                          access[1] == 'w', line.substr(path)});
  }
  return mappings;
}

} // namespace hpdl::platform
