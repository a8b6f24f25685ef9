// Which iterations of a batch one rank can run in tiles, ahead of all others and with no message.
#pragma once

#include "tiles/Wavefront.h"

namespace hpdl::tiles {

/// What one rank makes of one sweep.
struct Share {
  /// These touch only the rank's own bytes, and depend on none that run later.
  Run tiled;
  /// All that may write bytes whose home it is, or that have none.
  Region writing;
};

/// A loop that sets all the walls of a square grid writes to its iteration's row, and to the first and last
/// rows too. If it reads nothing that changes, it can run once for each, as long as the other is put back.
bool runsTwice(const Sweep &sweep, const Wavefront &wavefront);

/// By sweep. `homes` is by grid.
std::vector<Share> findInterior(const Wavefront &wavefront, const std::vector<Grids::Homes> &homes);

} // namespace hpdl::tiles
