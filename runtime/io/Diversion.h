// Code that one rank runs for another prints and exits on that rank's behalf.
#pragma once

#include "io/Ending.h"

#include <string_view>

namespace hpdl::io {

class Diversion {
public:
  /// Takes what the thread writes to standard output or error.
  virtual void print(int fd, std::string_view text) = 0;
  /// Takes the place of `exit` and its relatives, and does not return.
  virtual void leave(Ending ending) = 0;

protected:
  ~Diversion() = default;
};

[[gnu::tls_model("initial-exec")]] inline thread_local Diversion *diversion = nullptr;

/// Returns whether the thread's diversion has taken the write.
inline bool divert(int fd, const void *bytes, std::size_t size) {
  if (diversion == nullptr || (fd != 1 && fd != 2)) return false;
  diversion->print(fd, {static_cast<const char *>(bytes), size});
  return true;
}

} // namespace hpdl::io
