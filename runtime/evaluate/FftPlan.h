// What one FFTW plan touches.
#pragma once

#include <cstdint>
#include <vector>

namespace hpdl::fftw {

/// `width` bytes at every offset that is a sum of k * stride, 0 <= k < count, over the axes.
struct Pattern {
  struct Axis {
    std::int64_t stride, count;
  };
  std::int64_t width = 0;
  std::vector<Axis> axes;
};

struct Plan {
  void *source = nullptr, *target = nullptr;
  Pattern in, out;
  /// Whether a transform may overwrite its input.
  bool spoilsInput = false;
  /// Differs between plans, even where a later one has the address of an earlier one.
  std::uint64_t serial = 0;
};

} // namespace hpdl::fftw
