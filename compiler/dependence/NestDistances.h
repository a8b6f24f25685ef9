// How far apart the iterations of an `ordered` loop are that use one element. This decides only what is worth
// trying: the runtime, which has the addresses, finds the distances that count.
#pragma once

#include "dependence/Distances.h"

namespace hpdlc {

/// Whether both go into one array, or into the rows of one table, and not to different members.
bool mayShareElements(const Access &a, const Access &b);

/// Whether the two move together through their array, or one of them stays at its edge.
bool haveBoundedDistance(const Access &write, const Access &other, const std::vector<Iterations> &loops);

/// For each loop: how many iterations after the write the other access comes to the same place, or to the
/// same row if there are further loops inside. Nothing unless those are small constants.
std::optional<std::vector<std::int64_t>> distanceBetween(const Access &write, const Access &other,
                                                         const std::vector<Iterations> &loops);

} // namespace hpdlc
