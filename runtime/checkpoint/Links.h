// A link between two hosts may fail in silence, and MPI then waits for as long as TCP keeps trying.
#pragma once

#include "checkpoint/Common.h"

#include <map>

namespace hpdl::checkpoint {

/// For a thread that has descriptors of its own.
class Links {
public:
  /// How many of the process's TCP connections have had no answer at any call for so many nanoseconds.
  int countSilent(Int patience);

private:
  /// Since when, by the number of the socket.
  std::map<std::string, Int> unanswered_;
};

} // namespace hpdl::checkpoint
