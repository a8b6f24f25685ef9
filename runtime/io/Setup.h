// Putting the layer in place around the program, and taking it away.
#pragma once

#include "comm/Communicator.h"

namespace hpdl::io {

/// A launcher has started this process, perhaps as the only rank.
void noteLauncher();
/// Whether the user has a terminal at the far end, if `fd` leads to the launcher. Open MPI gives its ranks a
/// terminal in any case, and MPICH never does.
std::optional<bool> terminalBehindLauncher(int fd);

/// The descriptors that `open` opens get high numbers, so that the program's own are as in the serial run.
void withRuntimeDescriptors(const std::function<void()> &open);
/// On rank 0, prints "hpdl: note: ..." for the user, wherever the program has sent standard error since.
void printNote(Place place, const std::string &text);

/// Before MPI starts.
void prepare(Communicator &comm);
/// Collective, in Context::Runtime.
void start();
/// Part of `start`: from now on, the program sees the process id of rank 0.
void shareProcessId();
/// Collective, in replicated code: what `exit` does last.
void flushAtExit();
/// Whatever this process writes from now on, it writes only if it is rank 0.
void stop();

} // namespace hpdl::io
