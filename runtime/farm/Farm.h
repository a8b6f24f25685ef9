// A program's part in a task farm, as one that submits calls or as one that serves them.
#pragma once

#include "hpdl/runtime.h"

namespace hpdl::farm {

/// Before MPI starts.
void prepare();
/// Collective, before the program's constructors run.
void start();
/// At exit. Withdraws the tickets that the program no longer needs.
void finish();

/// Whether a remote call made now, on this thread, would become a ticket.
bool takesCalls();
/// If there is a farm, and it would not: where the call is made. Otherwise null.
const char *placeWithoutTickets();

/// `loop` holds all its iterations as one chunk. Returns false if it is to run as it is, since a loop around
/// it can have more tickets out together.
bool beginLoop(const hpdl_loop &loop);
/// Makes the next iteration the loop's chunk, or returns false. `caller` is as for ReturnPoint::mark.
bool nextIteration(hpdl_loop &loop, const void *caller);
void endLoop();

} // namespace hpdl::farm
