// What a call of one of FFTW's planners asks for, in one form for all the interfaces.
#pragma once

#include "evaluate/FftPlan.h"
#include "fftw/Request.h"

#include <array>

namespace hpdl::fftw {

/// Indexes whatever there is for the input and for the output.
enum End { In, Out };
using Ends = std::array<std::byte *, 2>;

struct Problem {
  /// The request has a shape.
  explicit Problem(const Request &request);

  const Library *library;
  Transform transform;
  /// The axes of the batch come first, and then the dimensions. Those of length 1 are there too.
  std::array<Pattern, 2> patterns;
  /// The kind or the sign of each dimension.
  std::vector<int> kinds;
  Ends arrays;
  unsigned flags;

  std::size_t axisCount() const { return patterns[In].axes.size(); }
  std::size_t firstDimension() const { return axisCount() - kinds.size(); }
  bool isInPlace() const { return arrays[In] == arrays[Out]; }
  bool spoilsInput() const;
  /// The bytes that a transform touches, by the rules of FFTW's manual.
  Plan touches() const;
  /// Null if FFTW has no plan.
  void *plan(Ends where, unsigned how) const;
  bool operator==(const Problem &) const = default;
};

/// The lowest offset of a pattern, and the one just past its highest byte.
struct Reach {
  std::int64_t low, high;
  std::int64_t size() const { return high - low; }
};
Reach reach(const Pattern &pattern);

} // namespace hpdl::fftw
