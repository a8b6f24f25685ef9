#include "geometry/Pattern.h"

namespace hpdl {
namespace {

/// No allocation is this large, and sums of a few such offsets do not overflow.
constexpr Int farOffset = Int{1} << 56;
constexpr double manyRuns = 1 << 16, tooManyOverlaps = 1 << 22;
constexpr Int smallGap = 256;

double pointCount(const Box &box) {
  double count = 1;
  for (Box::Axis axis : box.axes()) count *= static_cast<double>(axis.count);
  return count;
}

bool isNested(const Box &box) {
  Int span = 0;
  for (Box::Axis axis : box.axes()) {
    if (axis.stride <= span) return false;
    span += axis.stride * (axis.count - 1);
  }
  return true;
}

/// Turns the open sides into an axis that reaches past both ends of [0, size).
bool closeSides(Box &box, Int reach, Int size) {
  const Int stride = box.openStride;
  const Int first = box.openBelow ? floorDiv(-box.base - box.span() - reach, stride) : 0;
  const Int last = box.openAbove ? ceilDiv(size - box.base, stride) : 0;
  box.openStride = 0;
  box.openBelow = box.openAbove = false;
  box.base += first * stride;
  return box.extend(stride, std::max<Int>(last - first + 1, 1));
}

} // namespace

Region regionOf(const Box &starts, Int width) {
  Region region(Run{0, width});
  for (const auto [stride, count] : starts.axes()) {
    if (region.hull().end <= stride) {
      region = Region::repeated(std::move(region), 0, stride, {0, stride * count});
      continue;
    }
    // The copies are interleaved. Each union doubles their number.
    for (Int copies = 1, more = 0; copies < count; copies += more) {
      more = std::min(copies, count - copies);
      region |= region.shifted(more * stride);
    }
  }
  return region.shifted(starts.base);
}

Pattern::Pattern(const Values &offsets, Int origin, Int width, Int size, bool mayWiden)
    : width_(width), exact_(offsets.exact) {
  const Values starts = values::add(offsets, Values::of(origin));
  if (starts.empty() || width <= 0) return;
  anchor_ = starts.boxes[0].base;
  lattice_ = starts.lattice();
  for (const Box &box : starts.boxes) add(box, size, mayWiden);
}

void Pattern::add(Box box, Int size, bool mayWiden) {
  if (box.low() >= size || box.high() <= -width_) return;
  if (box.open() || box.span() / 2 > size) {
    unbounded_ = true;
    exact_ = false;
  }
  Box closed = box;
  const bool tame = box.base > -farOffset && box.base < farOffset && box.span() < farOffset &&
                    box.openStride < farOffset && (!box.open() || closeSides(closed, width_, size));
  if (!tame || (!isNested(closed) && pointCount(closed) > tooManyOverlaps)) {
    const Values hull = Values::between(std::max(box.low(), 1 - width_), std::min(box.high(), size - 1),
                                        box.lattice(), box.base);
    exact_ = false;
    if (hull.empty()) return;
    closed = hull.boxes[0];
  }

  Shape shape{closed, width_};
  for (Box &starts = shape.starts; starts.depth > 0; --starts.depth) {
    const Int gap = starts.axis[0].stride - shape.width;
    if (gap > 0 && !(mayWiden && gap <= smallGap && pointCount(starts) > manyRuns)) break;
    exact_ = exact_ && gap <= 0;
    shape.width += starts.axis[0].stride * (starts.axis[0].count - 1);
    std::shift_left(starts.axis.begin(), starts.axis.end(), 1);
  }
  hull_ = hull_.joined(Run{closed.base, closed.high() + width_} & Run{0, size});
  shapes_.push_back(shape);
}

void Pattern::shift(Int distance) {
  if (shapes_.empty()) return;
  for (Shape &shape : shapes_) shape.starts.base += distance;
  hull_ = {hull_.begin + distance, hull_.end + distance};
  anchor_ += distance;
}

Region Pattern::region(Run window) const {
  window = window & hull_;
  Region all;
  for (const auto &[starts, width] : shapes_) {
    const Run hull{starts.base, starts.high() + width};
    if (starts.depth == 0)
      all.append(hull & window);
    else if (!(hull & window).empty())
      all |= regionOf(starts, width) & Region(window);
  }
  return all;
}

bool Pattern::isAligned(Int phase, Int unit) const {
  return width_ % unit == 0 && lattice_ % unit == 0 && floorMod(anchor_, unit) == floorMod(phase, unit);
}

} // namespace hpdl
