// The bytes that one access covers in one allocation.
#pragma once

#include "geometry/Values.h"

namespace hpdl {

/// `width` bytes at each value of a box that is not open.
Region regionOf(const Box &starts, Int width);

/// Every approximation is made when the pattern is built, so ranks that look at it through different windows
/// agree wherever the windows overlap.
class Pattern {
public:
  /// `width` bytes at `origin` plus each offset, clipped to [0, size). With `mayWiden`, very many small gaps
  /// are filled in.
  Pattern(const Values &offsets, Int origin, Int width, Int size, bool mayWiden);

  void shift(Int distance);

  Region region(Run window = {0, noHigh}) const;
  Run hull() const { return hull_; }
  /// Nothing was added to the offsets that the code computes.
  bool exact() const { return exact_; }
  /// Its ends are those of the allocation, for want of better, so it may cover data of any type.
  bool unbounded() const { return unbounded_; }
  /// Whether each element of `unit` bytes begins at `phase` plus a multiple of `unit`.
  bool isAligned(Int phase, Int unit) const;
  /// Where one of its elements begins, and a divisor of the distance to any other.
  Int anchor() const { return anchor_; }
  Int lattice() const { return lattice_; }

private:
  struct Shape {
    Box starts;
    Int width;
  };
  void add(Box box, Int size, bool mayWiden);

  std::vector<Shape> shapes_;
  Run hull_;
  Int width_, anchor_ = 0, lattice_ = 0;
  bool exact_, unbounded_ = false;
};

} // namespace hpdl
