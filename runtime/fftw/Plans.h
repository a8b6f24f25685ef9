// What each FFTW plan touches, recorded when replicated code made it.
#pragma once

#include "comm/Communicator.h"
#include "evaluate/FftPlan.h"

namespace hpdl::fftw {

/// Before the program plans anything. The planners have no argument that could carry the communicator.
void start(Communicator &comm);

/// Null if the plan was not recorded.
const Plan *findPlan(const void *handle);
/// Whether any plan has had `lines` or `columns`. It takes no lock.
bool anyOwnPlans();

} // namespace hpdl::fftw
