// What the covered calls need from the construct that is running.
#pragma once

#include "io/Journal.h"

namespace hpdl::serial {

/// Lets output flow, and leaves the construct for good if an earlier iteration has ended the program. For any
/// moment at which the first thread may call MPI; it does nothing on other threads.
void attend(bool now = false);

/// The current iteration ends the program, unless an earlier one does.
[[noreturn]] void endInOrder(Ending ending);

/// Until the construct ends, `task` runs on a rank that ends the program, before it waits for earlier
/// iterations.
void setEndingTask(void (*task)(Ending));

/// Leaves the current iteration for good, because another is ending the program.
[[noreturn]] void abandonConstruct();

/// Flushes stdio and filebufs on the descriptors that ranks share, in the current context.
void flushAllStreams();

} // namespace hpdl::serial
