// How the positions along one axis, of an array or of a loop, are distributed over ranks.
#pragma once

#include "geometry/Values.h"

namespace hpdl {

/// Position t, 0 <= t < count, stands at index floor((scale * t + shift) / divisor) of an axis of `extent`
/// indices, which go to `parts` parts in blocks, or `cycle` at a time in turn. Part p is held by the ranks
/// whose number, divided by `rankStride`, is p modulo `parts`.
struct Distribution {
  Int count = 1, extent = 1;
  int parts = 1, rankStride = 1;
  Int cycle = 0;
  Int scale = 1, shift = 0, divisor = 1;

  static Distribution whole(Int count) { return {.count = count, .extent = count}; }

  int partOf(int rank) const { return rank / rankStride % parts; }
  int owner(Int t) const;
  /// The next consecutive positions of a part, at or after `from`. Empty if there are none.
  Run next(int part, Int from) const;
  /// Holds all positions of the parts from `first` to `last`.
  Run hull(int first, int last) const;
  std::vector<Box> positions(int part) const;
  Int share(int part) const;
  /// The distribution of `newCount` positions, where t goes with this one's position (by * t + plus) / over,
  /// or close to it.
  std::optional<Distribution> through(Int newCount, Int by, Int plus, Int over) const;
  bool operator==(const Distribution &) const = default;

private:
  Int index(Int t) const { return floorDiv(scale * t + shift, divisor); }
  Int crossing(Int boundary) const;
  Int period() const;
};

/// Factors `ranks` into `axes` numbers that are as even as they can be, the largest first.
std::vector<int> gridShape(int ranks, int axes);

} // namespace hpdl
