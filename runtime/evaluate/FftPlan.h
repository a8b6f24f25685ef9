// What one FFTW plan touches.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace hpdl::fftw {

/// `width` bytes at every offset that is a sum of k * stride, 0 <= k < count, over the axes.
struct Pattern {
  struct Axis {
    std::int64_t stride, count;
    bool operator==(const Axis &) const = default;
  };
  std::int64_t width = 0;
  std::vector<Axis> axes;
  bool operator==(const Pattern &) const = default;
};

class Columns;
class Lines;

struct Plan {
  void *source = nullptr, *target = nullptr;
  Pattern in, out;
  /// Whether a transform may overwrite its input.
  bool spoilsInput = false;
  /// Differs between plans, even where a later one has the address of an earlier one.
  std::uint64_t serial = 0;
  /// Null unless the ranks can share it.
  std::shared_ptr<Lines> lines = nullptr;
  /// FFTW has not timed the program's own plan, so `lines` always runs in its place.
  bool untimed = false;
  /// Null unless it is for a column that can be gathered with its neighbours.
  std::shared_ptr<Columns> columns = nullptr;
};

} // namespace hpdl::fftw
