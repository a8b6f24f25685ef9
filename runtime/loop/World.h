// The communicator of this process's job.
#pragma once

#include "comm/Communicator.h"

namespace hpdl {

Communicator &world();

} // namespace hpdl
