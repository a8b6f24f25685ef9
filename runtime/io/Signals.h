// Signals from outside come at a different point on each rank, if at all. So only rank 0's count, and their
// handlers wait for a meeting, where they run on all ranks at the same point of the program.
#pragma once

#include "comm/Packing.h"

#include <cstdint>

namespace hpdl::io {

/// The signals for which replicated code has installed a handler that waits, as bits. While there is none,
/// meetings cost nothing.
inline std::uint64_t handledSignals = 0;

/// Whether replicated code has installed a handler for SIGFPE.
bool handlesTraps();
/// The same for SIGSEGV or SIGBUS.
bool handlesCrashes();

bool meetAndDeliverSignals();

/// Collective in replicated code, and nothing elsewhere. Call it only where the program's code may run, which
/// may also exit or jump away. Returns whether a handler ran.
inline bool deliverSignals() { return handledSignals != 0 && meetAndDeliverSignals(); }

/// From a tick in replicated code. That code may be waiting for a handler to set a flag, with no meeting in
/// sight, so a signal that has waited for long is delivered anyway. The ranks are then out of step, and the
/// next meeting leaves rank 0 alone.
void deliverOverdueSignals();

/// Before output in a construct. A handler that interrupts an iteration could print data that is out of date
/// on its rank, so this ends the job if one is running.
void refuseInHandler();

/// On rank 0, after a `single`: the handlers that it has set. Those of shared libraries are left out, since
/// the other ranks may not have loaded them.
void writeHandlers(Writer &out);
/// On every rank. It installs them as replicated code does.
void readHandlers(Reader &in);

/// On rank 0, once it is alone.
void deliverPendingSignals();

} // namespace hpdl::io
