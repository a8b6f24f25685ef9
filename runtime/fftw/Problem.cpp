#include "fftw/Problem.h"

#include <algorithm>

namespace hpdl::fftw {
namespace {

/// The loops and then the dimensions of one array, with strides in elements.
using Axes = std::vector<Pattern::Axis>;

template <class Integer> void addGuruAxes(Axes &axes, const Guru<Integer> &guru, int rank, bool input) {
  const auto add = [&](const Dimension<Integer> *dimensions, int count) {
    for (int k = 0; dimensions && k < count; k++)
      axes.push_back({input ? dimensions[k].inStride : dimensions[k].outStride, dimensions[k].size});
  };
  add(guru.loops, guru.loopRank);
  add(guru.dimensions, rank);
}

/// `lastLength` is the distance between rows when the caller gave no `embed`.
void addEmbeddedAxes(Axes &axes, const Shape &shape, const Side &side, std::int64_t lastLength) {
  axes.push_back({side.distance, shape.howMany});
  std::int64_t stride = side.stride;
  for (int k = shape.rank - 1; k >= 0; k--) {
    axes.insert(axes.begin() + 1, {stride, shape.sizes[k]});
    stride *= side.embed ? side.embed[k] : k == shape.rank - 1 ? lastLength : shape.sizes[k];
  }
}

Pattern patternOf(const Request &request, bool input) {
  const Shape &shape = *request.shape;
  const Transform halving = input ? Transform::ComplexToReal : Transform::RealToComplex;
  const bool halved = request.transform == halving;
  const bool isComplex = halved || request.transform == Transform::Complex;
  const bool padded = !isComplex && request.transform != Transform::Real && request.in == request.out;

  Axes axes;
  if (shape.guru.dimensions || shape.guru.loops) {
    addGuruAxes(axes, shape.guru, shape.rank, input);
  } else if (shape.guru64.dimensions || shape.guru64.loops) {
    addGuruAxes(axes, shape.guru64, shape.rank, input);
  } else {
    const std::int64_t last = shape.rank > 0 ? shape.sizes[shape.rank - 1] : 1, half = last / 2 + 1;
    addEmbeddedAxes(axes, shape, input ? shape.in : shape.out, halved ? half : padded ? 2 * half : last);
  }
  if (halved && shape.rank > 0 && !axes.empty()) axes.back().count = axes.back().count / 2 + 1;

  Pattern pattern{request.library.realSize * (isComplex ? 2 : 1), {}};
  for (const Pattern::Axis &axis : axes) pattern.axes.push_back({axis.stride * pattern.width, axis.count});
  return pattern;
}

Pattern squeezed(Pattern pattern) {
  std::erase_if(pattern.axes, [](const Pattern::Axis &axis) { return axis.count == 1; });
  return pattern;
}

int kindOf(const Request &request, int dimension) {
  switch (request.transform) {
  case Transform::RealToComplex: return forward;
  case Transform::ComplexToReal: return backward;
  case Transform::Complex: return request.kinds[0];
  case Transform::Real: break;
  }
  return request.kinds[dimension];
}

} // namespace

Problem::Problem(const Request &request)
    : library(&request.library), transform(request.transform),
      patterns{patternOf(request, true), patternOf(request, false)},
      arrays{static_cast<std::byte *>(request.in), static_cast<std::byte *>(request.out)},
      flags(request.flags) {
  for (int dimension = 0; dimension < request.shape->rank; ++dimension)
    kinds.push_back(kindOf(request, dimension));
}

bool Problem::spoilsInput() const {
  if (isInPlace()) return squeezed(patterns[In]) != squeezed(patterns[Out]);
  const bool byDefault = transform == Transform::ComplexToReal ||
                         (transform == Transform::Real && std::ranges::count(kinds, halfComplexToReal) > 0);
  return !(flags & preserveInput) && ((flags & destroyInput) || byDefault);
}

Plan Problem::touches() const {
  return {arrays[In], arrays[Out], squeezed(patterns[In]), squeezed(patterns[Out]), spoilsInput()};
}

void *Problem::plan(Ends where, unsigned how) const {
  const auto &[in, out] = patterns;
  std::vector<Dimension<std::ptrdiff_t>> axes(axisCount());
  // Of a halved axis, FFTW wants the real length.
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    axes[axis] = {(transform == Transform::ComplexToReal ? out : in).axes[axis].count,
                  in.axes[axis].stride / in.width, out.axes[axis].stride / out.width};
  const auto loops = static_cast<int>(firstDimension());
  return library->plan(transform, static_cast<int>(kinds.size()), {axes.data() + loops, loops, axes.data()},
                       kinds.empty() ? &forward : kinds.data(), where[In], where[Out], how);
}

Reach reach(const Pattern &pattern) {
  Reach reach{0, pattern.width};
  for (const Pattern::Axis &axis : pattern.axes)
    (axis.stride < 0 ? reach.low : reach.high) += axis.stride * std::max<std::int64_t>(axis.count - 1, 0);
  return reach;
}

} // namespace hpdl::fftw
