// Shortens a list of accesses, so that comparing them in pairs stays cheap in code that a program has
// generated.
#pragma once

#include "dependence/Distances.h"

namespace hpdlc {

/// Drops each access that says nothing which an earlier one has not said.
void dropRepetitions(std::vector<Access> &accesses);

/// Where an unrolled loop has made many accesses at even distances that move with a shared loop, makes one of
/// them.
void rollUp(std::vector<Access> &accesses, const std::vector<Iterations> &loops);

} // namespace hpdlc
