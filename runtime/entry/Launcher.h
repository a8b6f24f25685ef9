// How this process was started, and what it wants of MPI.
#pragma once

#include <string>

namespace hpdl::job {

/// What the environment says of the launcher.
struct Launch {
  /// 1 without a launcher, and 0 if only MPI can tell.
  int ranks = 1;
  /// Also with one rank.
  bool hasLauncher = false;
  /// Slurm's own launcher, and not one that runs inside a Slurm job.
  bool bySrun = false;
  /// A setting, as NAME=VALUE, that shows this process to be one of several. Empty if there is none.
  std::string signOfOthers;
};

/// Call it before `hideLauncher`.
Launch findLaunch();

/// Keeps the programs and jobs that this one starts from taking its launcher for their own.
void hideLauncher();

/// Hydra, the launcher of MPICH, leaves its pipes and sockets open in the ranks. The program's descriptors
/// would then have other numbers on each rank and in each run. Call this before MPI starts.
void clearDescriptorsOfHydra();

/// srun gives its standard input to every rank, and stops when one of them has 1 MiB unread. Call this on
/// the ranks that never read it.
void drainInputFromSrun();
/// Waits for the rest of that input. If a host's tasks end while some is on its way, srun aborts the job.
void finishDraining();
/// Whether only MPI_Abort ends the job with the status of a rank that fails.
bool mustHearOfFailures();
/// MPI_Abort would print what stdio still holds, and could overtake what is in the pipes to the launcher.
/// This drops the one, and waits up to a second for the other.
void settleOutput();

/// The program refers to MPI_Init and has no directives.
bool runsMpiItself();

/// Whether the program calls any function of MPI.
bool programUsesMpi();

/// MPI_COMM_WORLD has several ranks, which the runtime has started to run one serial program.
inline bool sharesMpiWorld = false;

} // namespace hpdl::job
