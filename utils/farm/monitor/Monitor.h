// The live page. Other users of the host can reach loopback too, so every request needs the token.
#pragma once

#include "sql/Database.h"

namespace hpdl::farm {

/// Prints the page's address, and serves it until the process is ended. Port 0 is any that is free.
void monitor(const Address &address, int port);

} // namespace hpdl::farm
