// Hashes of the program's data that do not depend on the number of ranks, and that move no data.
#pragma once

#include "checkpoint/Contents.h"
#include "checkpoint/Manifest.h"

namespace hpdl::checkpoint {

/// Collective. Rank 0 gets one for each name.
std::map<std::string, Digest> digestsOf(Arrays &arrays, const std::vector<Item> &items);

/// Collective. The name of an item of which `local` has left each rank a copy of its own, or nothing.
std::string firstUneven(Arrays &arrays, const std::vector<Item> &items);

} // namespace hpdl::checkpoint
