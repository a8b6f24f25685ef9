// How far apart the iterations of an `ordered` loop are that touch the same bytes.
#pragma once

#include "plan/Affine.h"

namespace hpdl {

struct Dependences {
  /// The most rows between two iterations of which one writes what the other touches.
  Int rows = 0;
  /// The later of two such iterations is at most this many columns further left, for each row between them.
  Int skew = 0;
  /// The access that makes the skew so large.
  const Access *steepest = nullptr;
  /// Different rows may write the same bytes.
  bool rewrites = false;
  /// A read before the inner loop, which every stage repeats, although its own row may write there.
  const Access *spoiltRead = nullptr;
};

Dependences findDependences(std::span<const AffineAccess> accesses);

struct PlanBuilder;

void planPipeline(PlanBuilder &builder, AffineAccesses &accesses, const Dependences &dependences);
void planScan(PlanBuilder &builder, const AffineAccesses &accesses);

} // namespace hpdl
