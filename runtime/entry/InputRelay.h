// Standard input under Open MPI 5.0, whose launcher can repeat parts of it.
#pragma once

namespace hpdl::job {

/// If this process gets its input from such a launcher, puts a process between the two. That keeps the input
/// whole, or ends this process with a message before it reads what may be damaged. Call it before MPI starts.
void relayInputFromFaultyLauncher();

} // namespace hpdl::job
