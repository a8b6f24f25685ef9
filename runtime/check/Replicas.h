// Finds replicated data that differs between ranks.
#pragma once

#include "check/Subject.h"
#include "comm/Communicator.h"

namespace hpdl::check {

enum class Moment { Before, After };

/// Collective. Compares the numbers that a loop reads, or else those that each rank has computed in it.
void compareReplicas(Communicator &comm, const Subject &subject, Moment moment);

} // namespace hpdl::check
