// Finds out what this folder can do in this job.
#pragma once

#include "comm/Communicator.h"

namespace hpdl::memory {

/// Before MPI starts.
void prepare();
/// Collective, once MPI has started and before the program's own code runs.
void start(Communicator &comm);

/// What every rank can do.
struct Abilities {
  bool ownPages = false;
  bool protection = false;
  bool fixedAddresses = false;
};
const Abilities &abilities();
bool hasOtherRanks();

/// Runs `work` until the process ends, on a thread that takes no signals and does not count as the program's.
void startOwnThread(std::function<void()> work);

} // namespace hpdl::memory
