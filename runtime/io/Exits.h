// Ending the program: by exit, abort or a crash, on all ranks or on one.
#pragma once

#include "io/Ending.h"

namespace hpdl::io {

/// On the first thread, and before MPI starts, so that it adds no signal handlers of its own.
void catchCrashes();
/// The part of that which can be repeated.
void catchCrashSignals();

/// For a launcher that would leave them running, or lose the status: `end` is called when this rank fails.
void endOtherRanksBy(void (*end)(int status, bool hasCrashed));

/// From here on the iteration's ending is on its way to rank 0, so waiting is no sign of a damaged process.
void endingIsRecorded();

/// The iteration that has crashed, if any, is one that the serial program does not reach.
void forgetCrash();

/// Does what the iteration did. Every rank calls it, in replicated code, unless the ending is a signal.
[[noreturn]] void carryOutEnding(Ending ending);

} // namespace hpdl::io
