// What an iteration's child processes print must wait for its turn, like the iteration's own output. So they
// are given files in memory as standard output and error, whose contents then go into the journal.
#pragma once

#include "io/CoveredCall.h"

#include <mutex>

namespace hpdl::io {

/// Children that are started while this lives print in iteration order. It does nothing outside constructs.
class ChildOutputScope {
public:
  explicit ChildOutputScope(Call call);
  ~ChildOutputScope();
  ChildOutputScope(const ChildOutputScope &) = delete;
  ChildOutputScope &operator=(const ChildOutputScope &) = delete;

private:
  std::unique_lock<std::recursive_mutex> lock_;
  int saved_[2] = {-1, -1};
};

/// In a construct: moves what children have printed so far into the journal.
void collectChildOutput();

} // namespace hpdl::io
