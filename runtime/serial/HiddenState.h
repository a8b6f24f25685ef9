// State of the standard libraries that a `single` may change, and that the other ranks then need.
#pragma once

#include <cstdint>

namespace hpdl::serial {

struct HiddenState {
  static HiddenState capture();
  void restore() const;

  /// The table behind rand and random.
  std::int32_t random[64] = {};
  /// The value behind drand48 and its family.
  unsigned short rand48[4] = {};
  int cinState = 0;
};

} // namespace hpdl::serial
