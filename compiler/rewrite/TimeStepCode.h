// The code around the condition of a time loop, by which the runtime can send it back some steps.
#pragma once

#include "rewrite/Constructs.h"

namespace hpdlc {

void rewriteTimeLoop(const TimeLoop &loop, TokenRange condition, const Workbench &bench);

} // namespace hpdlc
