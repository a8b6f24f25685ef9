// Starts and ends the observers that rank 0's environment asks for.
#pragma once

#include "comm/Communicator.h"

namespace hpdl::observe {

/// These are collective.
void start(Communicator &comm);
void finish();

/// The profiles of served programs, as JSON. A served program's rank 0 adds its own in place of writing it,
/// and the caller's writes them with its own.
std::vector<std::string> &servedProfiles();
inline constinit bool isServed = false;

} // namespace hpdl::observe
