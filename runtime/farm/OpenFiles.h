// What this process has open. A change to a file that is made elsewhere, or later, would pass it by.
#pragma once

#include "io/Stream.h"
#include "platform/Process.h"

#include <algorithm>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::farm {

inline bool isOpenHere(const std::string &path) {
  struct stat named{}, open{};
  return stat(path.c_str(), &named) == 0 && std::ranges::any_of(platform::openDescriptors(), [&](int fd) {
           return fstat(fd, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino;
         });
}

inline bool hasUnflushedFile() {
  std::vector<io::Stream> streams;
  io::Stream::findAll(streams, true);
  return std::ranges::any_of(
      streams, [](const io::Stream &one) { return one.fd() > STDERR_FILENO && one.hasOutput(); });
}

} // namespace hpdl::farm
