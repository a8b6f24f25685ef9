// Which bytes a transform touches, by the rules of FFTW's manual.
#pragma once

#include "evaluate/FftPlan.h"
#include "fftw/Request.h"

namespace hpdl::fftw {

/// The request has a shape.
Plan describe(const Request &request);

/// The lowest offset of a pattern, and the one just past its highest byte.
struct Reach {
  std::int64_t low, high;
};
Reach reach(const Pattern &pattern);

} // namespace hpdl::fftw
