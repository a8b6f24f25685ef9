// A line of the user's program.
#pragma once

#include <string>

namespace hpdl {

/// `file` lives as long as the process.
struct Place {
  const char *file = "";
  int line = 0;

  std::string text() const { return std::string(file) + ':' + std::to_string(line); }
};

} // namespace hpdl
