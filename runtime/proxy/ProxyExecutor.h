// An iteration holds the server from its first proxied call to its last. All of this runs in
// Context::Runtime.
#pragma once

#include "execute/Executor.h"

namespace hpdl::proxy {

/// For a construct that may make proxied calls. It wraps whichever strategy would otherwise apply.
extern const Strategy strategy;

/// Whether such a construct is running.
bool isInConstruct();
/// This rank is about to make a call, and so holds the server until its iteration ends.
void holdServer();

} // namespace hpdl::proxy
