// Finds the loops that a program divides among its threads by hand, with bounds from the thread's number.
// Their tokens only suggest that, so they become `ordered` loops, which assert nothing.
#pragma once

#include "directives/OpenMpSyntax.h"
#include "directives/Source.h"

namespace hpdlc {

/// The indices of their `for`. None lies in another, or in any construct but a `parallel` region.
std::set<size_t> findDividedLoops(const Source &source, const std::map<size_t, OpenMpSyntax> &constructs);

} // namespace hpdlc
