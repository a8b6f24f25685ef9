// One run of a loop, seen as rows that move through its arrays at a steady rate.
#pragma once

#include "plan/Obstacle.h"
#include "tiles/Grids.h"

namespace hpdl::tiles {

/// What some iterations do to one grid. They stay within `hull`. If the band is *steady*, iteration t also
/// stays within `row` moved by t * `stride`. Otherwise it is *fixed*.
struct Band {
  int grid = 0;
  Run iterations, hull;
  Int stride = 0;
  Run row = {};
  bool reads = false, writes = false;
  /// Unless it is 0, iteration s of the next loop stays within `column` moved by s * `columnStride`, and by
  /// some multiple of `stride`.
  Int columnStride = 0;
  Run column = {};

  bool isSteady() const { return stride != 0; }
  bool meets(const Band &other) const { return grid == other.grid && !(hull & other.hull).empty(); }
  /// Those that may touch these bytes.
  Run iterationsAt(Run bytes) const;
  Region iterationsAt(const Region &bytes) const;
  Run bytesOf(Run some) const;
};

/// Replicated code is a sweep too, with bands that only read.
struct Sweep {
  /// Why it cannot be part of a batch.
  Obstacle obstacle;
  bool isLoop = false;
  Counts counts{0, 1, 1};
  /// Only for memory that may be spread.
  std::vector<Band> bands;
  /// What replicated code reads, and what the footprint itself loads.
  std::vector<Band> looks;

  struct Written {
    int grid;
    Region bytes;
    bool sure;
  };
  std::vector<Written> written;
  bool reduces = false;
  /// Nobody has said that its iterations are independent.
  bool unasserted = false;
  /// Its iterations may have to write one element in order.
  bool accumulates = false;
  /// What it writes through one pointer may be touched through another.
  bool aliases = false;
  std::vector<Grids::Load> loads;

  Run all() const { return {0, counts[0]}; }
};

/// Every rank calls this together.
Sweep describe(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
               Grids &grids);

} // namespace hpdl::tiles
