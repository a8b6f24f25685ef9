// Interrupts long iterations, so that their output flows and they stop when the program has ended, and long
// stretches of replicated code, so that signals reach their handlers.
#pragma once

namespace hpdl::io {

/// From now on the calling thread is interrupted a few times a second while it computes.
void startTicks();

} // namespace hpdl::io
