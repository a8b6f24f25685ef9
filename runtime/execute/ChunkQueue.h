// Hands out the chunks of a dynamic loop, in rising order, to whichever rank is free.
#pragma once

#include "comm/Service.h"
#include "geometry/Region.h"

#include <atomic>

namespace hpdl {

/// It serves one loop at a time. Rank r starts with chunk r, without asking.
class ChunkQueue {
public:
  explicit ChunkQueue(Communicator &comm);

  void open(Int iterations, Int chunk);
  /// This rank's next iterations; empty when none are left.
  Run take();
  /// Collective. The iterations that each rank took.
  std::vector<Region> close();

private:
  Communicator &comm_;
  Int iterations_ = 0, chunk_ = 1;
  Region taken_;
  /// An iteration may end the program while this rank waits for a chunk.
  bool asking_ = false;
  /// On rank 0: the number of the first chunk that nobody has.
  std::atomic<Int> next_ = 0;
  Service service_;
};

} // namespace hpdl
