// What the serial program has once, and coupled programs would each have for themselves: the variables of a
// file that is linked into both, and what libraries keep.
#pragma once

#include "coupled/Catalogue.h"

namespace hpdl::coupled {

/// More words for this program's `state`, from what it imports from shared libraries. Besides those of
/// <hpdl/coupled.h> there is `+FILE`, for a library of which nothing is known.
std::string stateInLibraries();

/// A message about such state that two of the programs use. Empty if there is none.
std::string findSharedState(const Catalogue &caller, const std::vector<Catalogue> &servers);

} // namespace hpdl::coupled
