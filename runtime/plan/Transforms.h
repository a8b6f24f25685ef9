// What planning has to know of FFTW's transforms.
#pragma once

#include "plan/State.h"
#include "plan/Uses.h"

namespace hpdl {

/// Whether replicated code runs a plan that the ranks can share, on spread input. That needs closed data.
bool sharesTransform(Evaluator &evaluator, const Uses &uses, Store &store);

/// The addresses of the arrays that a loop touches by transforms alone, so that those may be put off.
Region onlyTransformed(const Footprint &footprint, const Uses &uses);

} // namespace hpdl
