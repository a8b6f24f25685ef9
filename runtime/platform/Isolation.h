// Cutting a child of fork off from all that it shares with other processes.
#pragma once

namespace hpdl::platform {

/// Afterwards the child can still read its open files, from positions of its own. All its other descriptors
/// but `kept` lead nowhere, and a write to shared memory is a fault. It leaves no core file, takes no signal
/// from outside, and dies with its parent.
void isolateChild(int kept);

} // namespace hpdl::platform
