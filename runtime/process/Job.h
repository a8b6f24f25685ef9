// Whether this process is one of several ranks.
#pragma once

namespace hpdl::job {

/// The number of ranks that a launcher announced: 1 without one, and 0 if it did not say.
int launchedRanks();

/// Keeps the programs that this one starts from taking its launcher for their own.
void hideLauncher();

/// The program refers to MPI_Init and has no directives.
bool runsMpiItself();

/// Whether the program calls any function of MPI.
bool programUsesMpi();

/// Starts MPI on a single rank too, if the program uses it. Returns whether the runtime will end it.
bool provideMpi();

/// Collective. Ends this rank's part in the job, after which the process may exit.
void end();

/// Until this is set, and once it is cleared, every thread's context is Alone.
void setRunning(bool value);

} // namespace hpdl::job
