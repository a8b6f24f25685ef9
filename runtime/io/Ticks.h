// Interrupts long iterations, so that their output flows and they stop when the program has ended.
#pragma once

namespace hpdl::io {

/// From now on the calling thread calls `makeProgress` a few times a second while it computes in an
/// iteration.
void startTicks();

} // namespace hpdl::io
