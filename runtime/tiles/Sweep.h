// One run of a loop, seen as rows that move through its arrays at a steady rate.
#pragma once

#include "evaluate/Evaluator.h"
#include "plan/Obstacle.h"

namespace hpdl::tiles {

/// Some accesses to one allocation. Iteration t stays within `hull`, and within `row` moved by t * `stride`.
struct Band {
  Block block;
  Run hull;
  /// 0 if the accesses do not move steadily upwards; `row` then means nothing.
  Int stride = 0;
  Run row;
  bool reads = false, writes = false;
  /// Different iterations touch different bytes.
  bool moves = false;
  /// One of them, for messages. Null for what the footprint itself loads.
  const Access *access = nullptr;

  std::string name() const { return access == nullptr ? "a bound or a pointer" : quote(access->text); }
  bool meets(const Band &other) const { return block == other.block && !(hull & other.hull).empty(); }
  /// The iterations whose rows overlap these bytes, which may include numbers outside the loop.
  Run iterationsAt(Run bytes) const {
    if (bytes.empty()) return {};
    return {floorDiv(bytes.begin - row.end, stride) + 1, ceilDiv(bytes.end - row.begin, stride)};
  }
  Run bytesOf(Run iterations) const {
    if (iterations.empty()) return {};
    return {row.begin + stride * iterations.begin, row.end + stride * (iterations.end - 1)};
  }
};

/// Replicated code is a sweep too, with no iterations and with bands that only read.
struct Sweep {
  /// Why it cannot be part of a batch.
  Obstacle obstacle;
  Counts counts{0, 1, 1};
  /// Only for allocations that may be spread. What the footprint itself loads is among them.
  std::vector<Band> bands;
  std::vector<std::pair<Block, Region>> written;
};

/// Every rank calls this together.
Sweep describe(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
               Memory &memory);

} // namespace hpdl::tiles
