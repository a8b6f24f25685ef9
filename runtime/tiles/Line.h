// Finds out whether a subscript moves steadily with the outermost loop, or with the two outermost.
#pragma once

#include "evaluate/Evaluator.h"

namespace hpdl::tiles {

/// In iteration t, and iteration s of the next loop, the value less t * `slope` + s * `across` lies in
/// `rest`.
struct Line {
  Int slope = 0;
  Run rest;
  Int across = 0;
};

/// Nothing if there are no values, or if they are so large that sums of them could overflow.
std::optional<Run> extentOf(const Values &values);
/// A value that does not move steadily has a line with no slope. Only the first `loops` get one.
std::optional<Line> lineOf(Evaluator &evaluator, Expr expr, const Iterations &iterations, int loops);

} // namespace hpdl::tiles
