#include "fftw/Patterns.h"

#include <algorithm>
#include <span>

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
  for (const Pattern::Axis &axis : axes)
    if (axis.count != 1) pattern.axes.push_back({axis.stride * pattern.width, axis.count});
  return pattern;
}

bool same(const Pattern &a, const Pattern &b) {
  return a.width == b.width && std::ranges::equal(a.axes, b.axes, [](const auto &x, const auto &y) {
           return x.stride == y.stride && x.count == y.count;
         });
}

bool spoilsByDefault(const Request &request) {
  const std::span kinds(request.kinds, request.kinds ? std::max(request.shape->rank, 0) : 0);
  return request.transform == Transform::ComplexToReal || std::ranges::count(kinds, halfComplexToReal) > 0;
}

} // namespace

Plan describe(const Request &request) {
  Plan plan{request.in, request.out, patternOf(request, true), patternOf(request, false)};
  if (request.in == request.out)
    plan.spoilsInput = !same(plan.in, plan.out);
  else
    plan.spoilsInput =
        !(request.flags & preserveInput) && ((request.flags & destroyInput) || spoilsByDefault(request));
  return plan;
}

Reach reach(const Pattern &pattern) {
  Reach reach{0, pattern.width};
  for (const Pattern::Axis &axis : pattern.axes)
    (axis.stride < 0 ? reach.low : reach.high) += axis.stride * std::max<std::int64_t>(axis.count - 1, 0);
  return reach;
}

} // namespace hpdl::fftw
