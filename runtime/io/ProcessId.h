// The program sees one process id on all ranks, and in all runs of a job that resumes.
#pragma once

#include "io/CoveredCall.h"

namespace hpdl::io {

/// For an argument of a call: this process's true id in place of the one that the program sees.
pid_t trueId(Call call, pid_t id);

} // namespace hpdl::io
