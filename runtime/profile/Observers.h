// Starts and ends the observers that rank 0's environment asks for.
#pragma once

#include "comm/Communicator.h"

namespace hpdl::observe {

/// These are collective.
void start(Communicator &comm);
void finish();

} // namespace hpdl::observe
