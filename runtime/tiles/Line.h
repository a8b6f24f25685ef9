// Finds out whether a subscript moves steadily with the outermost loop.
#pragma once

#include "evaluate/Evaluator.h"

namespace hpdl::tiles {

/// In iteration t, the value less t * `slope` lies in `rest`.
struct Line {
  Int slope = 0;
  Run rest;
};

/// Nothing if there are no values, or if they are so large that sums of them could overflow.
std::optional<Run> extentOf(const Values &values);
/// A value that does not move steadily has a line with no slope.
std::optional<Line> lineOf(Evaluator &evaluator, Expr expr, const Iterations &iterations);

} // namespace hpdl::tiles
