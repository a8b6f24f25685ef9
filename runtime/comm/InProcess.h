// A back end whose ranks are threads of one process, for tests and for counting what a large job would send.
#pragma once

#include "comm/Communicator.h"

namespace hpdl {

/// What one rank has sent.
struct SentTotals {
  std::int64_t messages = 0, bytes = 0;
};

/// Runs `program` once for each rank, each on its own thread, and returns the totals of each. The ranks share
/// the address space, so each must allocate its own data. A send never waits for its receiver.
std::vector<SentTotals> runInProcess(int ranks, const std::function<void(Communicator &)> &program);

/// For a communicator that `runInProcess` has given.
SentTotals sentSoFar(const Communicator &comm);

} // namespace hpdl
