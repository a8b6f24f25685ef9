// GCC does not vectorise a loop that has a floating-point reduction, and time tiles gain nothing while a loop
// waits for the processor. So generated code has a second copy of such an inner loop, with `omp simd`.
#pragma once

#include "dependence/Roles.h"
#include "sites/Scope.h"

namespace hpdlc {

/// Nothing unless the iterations of the nest's innermost loop can run in lockstep, provided that what it
/// writes through one pointer lies apart from what it touches through another. `roles` are those of the loop
/// that has the directive.
std::optional<Lanes> planLanes(Scope &scope, const Interpreter &outer, const Directive &directive,
                               const std::vector<Role> &roles);

} // namespace hpdlc
