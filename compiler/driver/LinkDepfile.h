// The list of inputs that a linker writes for --dependency-file, as CMake asks it to from version 3.27 on.
#pragma once

#include <map>
#include <string>

namespace hpdlc {

struct LinkDepfile {
  /// Empty if none is asked for.
  std::string path;
  /// The object or archive that each temporary object stands for.
  std::map<std::string, std::string> originals;

  /// After the link. A build system that found a temporary file there would link again every time.
  void nameOriginals() const;
};

} // namespace hpdlc
