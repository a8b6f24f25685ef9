// How this process was started, and what it wants of MPI.
#pragma once

namespace hpdl::job {

/// The number of ranks that a launcher announced: 1 without one, and 0 if it did not say.
int launchedRanks();

/// Also with one rank.
bool hasLauncher();

/// Keeps the programs that this one starts from taking its launcher for their own.
void hideLauncher();

/// The program refers to MPI_Init and has no directives.
bool runsMpiItself();

/// Whether the program calls any function of MPI.
bool programUsesMpi();

/// MPI_COMM_WORLD has several ranks, which the runtime has started to run one serial program.
inline bool sharesMpiWorld = false;

} // namespace hpdl::job
