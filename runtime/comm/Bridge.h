// A job may consist of several coupled programs. Each has a Communicator of its own ranks, and the bridge is
// one more, over the ranks of all of them.
#pragma once

#include "comm/Communicator.h"

namespace hpdl {

/// Null in a job of one program. It takes no steps, so all its messages have one tag. Observers do not hear
/// of them, since their peers are no ranks of this program, and any thread may send them.
inline constinit Communicator *bridge = nullptr;

/// For each rank of the bridge: the number that it gave to MpiCommunicator::initialise.
inline constinit std::span<const std::uint64_t> programsOfRanks;

} // namespace hpdl
