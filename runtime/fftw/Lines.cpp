#include "fftw/Lines.h"

#include <numeric>
#include <utility>

namespace hpdl::fftw {
namespace {

/// Whether each axis steps over all that the finer ones cover.
bool isNested(Pattern pattern) {
  std::ranges::sort(pattern.axes, {}, &Pattern::Axis::stride);
  Int extent = pattern.width;
  for (const auto [stride, count] : pattern.axes) {
    if (count < 1 || (count > 1 && stride < extent)) return false;
    extent += stride * (count - 1);
  }
  return true;
}

/// In place, each line of the output must lie where that of the input does, and nowhere near another.
bool linesCoincide(const Pattern &in, const Pattern &out, bool halved) {
  for (std::size_t axis = 0; axis < in.axes.size(); ++axis) {
    const auto [stride, count] = in.axes[axis];
    if (halved && axis + 1 == in.axes.size()) break;
    const auto liesBeyondLine = [&](const Pattern &pattern) {
      return stride >= pattern.axes.back().stride * (pattern.axes.back().count - 1) + pattern.width;
    };
    if (count > 1 &&
        (stride != out.axes[axis].stride || (halved && !(liesBeyondLine(in) && liesBeyondLine(out)))))
      return false;
  }
  return true;
}

} // namespace

std::optional<Lines> Lines::of(const Problem &problem, int ranks) {
  if (problem.kinds.empty()) return std::nullopt;
  Lines lines(problem);
  const auto &[in, out] = problem.patterns;
  const bool inPlace = problem.isInPlace(), fromHalf = problem.transform == Transform::ComplexToReal;
  if (!isNested(in) || !isNested(out) ||
      (inPlace && !linesCoincide(in, out, lines.isHalved(in.axes.size() - 1))) ||
      (fromHalf && problem.kinds.size() > 1 && !inPlace && !problem.spoilsInput()))
    return std::nullopt;

  // The two coarsest axes, of those that are long enough to keep the ranks busy.
  const std::vector<Pattern::Axis> &axes = (fromHalf ? in : out).axes;
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t axis) { return axes[axis].count == 1; });
  std::ranges::sort(order, std::greater(), [&](std::size_t axis) {
    return std::pair(axes[axis].count >= 4 * Int{ranks} || axes[axis].count % ranks == 0, axes[axis].stride);
  });
  if (order.size() < 2) return std::nullopt;
  std::tie(lines.outer_, lines.inner_) = std::pair(order[0], order[1]);
  return lines;
}

bool Lines::isHalved(std::size_t axis) const {
  return axis + 1 == problem_.axisCount() &&
         (problem_.transform == Transform::RealToComplex || problem_.transform == Transform::ComplexToReal);
}

Problem Lines::lineAlong(std::size_t axis) const {
  Problem line = problem_;
  if (!isHalved(axis) && line.transform != Transform::Real) {
    line.transform = Transform::Complex;
    for (Pattern &pattern : line.patterns) pattern.width = Int{2} * line.library->realSize;
  }
  for (Pattern &pattern : line.patterns) pattern.axes = {{pattern.width, pattern.axes[axis].count}};
  line.kinds = {problem_.kinds[axis - problem_.firstDimension()]};
  return line;
}

Int Lines::pitchAlong(std::size_t axis) const {
  const auto &[in, out] = problem_.patterns;
  const Int bytes = std::max(in.axes[axis].count, out.axes[axis].count) * std::max(in.width, out.width);
  // An odd number, so that the lines start in different sets of the cache.
  return (ceilDiv(bytes, cacheLine) | 1) * cacheLine;
}

bool Lines::plan(unsigned flags) {
  for (std::size_t axis = problem_.firstDimension(); axis < problem_.axisCount(); ++axis) {
    const Scratch scratch(2 * pitchAlong(axis));
    const Problem line = lineAlong(axis);
    void *handle = line.plan({scratch.start, scratch.start + pitchAlong(axis)}, flags | preserveInput);
    if (handle == nullptr) {
      destroyPlans();
      return false;
    }
    plans_.emplace_back(line.transform, handle);
  }
  return true;
}

void Lines::destroyPlans() {
  for (const auto &[transform, handle] : std::exchange(plans_, {})) problem_.library->destroyPlan(handle);
}

std::vector<Lines::Phase> Lines::phases(bool outerFirst) const {
  const std::size_t last = problem_.axisCount() - 1;
  const bool toHalf = problem_.transform == Transform::RealToComplex,
             fromHalf = problem_.transform == Transform::ComplexToReal;
  const bool isBatch = !isDimension(outer_) || !isDimension(inner_);
  std::vector<Phase> phases{{isBatch && isDimension(outer_) ? inner_ : outer_, {}}};
  // The finest axis comes first, unless it is the one that makes the array real.
  for (std::size_t axis = last + 1; axis-- > problem_.firstDimension();)
    if (axis != phases[0].split) phases[0].passes.push_back({axis, In, Out});
  if (fromHalf) std::ranges::reverse(phases[0].passes);
  if (!isBatch) {
    if (toHalf || fromHalf) outerFirst = toHalf != isHalved(outer_);
    phases.insert(outerFirst ? phases.end() : phases.begin(), {inner_, {{outer_, In, Out}}});
  }

  // One pass goes from the input to the output, and the others work in place.
  End side = In;
  for (Phase &phase : phases)
    for (Pass &pass : phase.passes) {
      pass.from = side;
      side = pass.to = fromHalf && !isHalved(pass.axis) ? In : Out;
    }
  return phases;
}

Int Lines::groupOf(const Pass &pass) const {
  Int lines = 1;
  for (const End end : {pass.from, pass.to})
    for (const auto [stride, count] : patternOf(end).axes)
      if (count > 1 && stride < patternOf(end).axes[pass.axis].stride)
        lines = std::max(lines, std::min(groupBytes / stride, count));
  return lines;
}

void Lines::run(const Phase &phase, Run positions, Ends arrays) const {
  Int bytes = 0;
  for (const Pass &pass : phase.passes) bytes = std::max(bytes, (groupOf(pass) + 1) * pitchAlong(pass.axis));
  const Scratch scratch(bytes);
  // A plane goes through all the passes while it is in the cache.
  const bool byPlane =
      phase.passes.size() > 1 && patternOf(phase.passes[0].from).axes[phase.split].stride > groupBytes;
  const Int step = byPlane ? 1 : positions.size();
  for (Int first = positions.begin; first < positions.end; first += step)
    for (const Pass &pass : phase.passes)
      run(pass, phase.split, {first, first + step}, arrays, scratch.start);
}

void Lines::run(const Pass &pass, std::size_t split, Run positions, Ends arrays, std::byte *scratch) const {
  const Pattern &from = patternOf(pass.from), &to = patternOf(pass.to);
  const Pattern::Axis source = from.axes[pass.axis], target = to.axes[pass.axis];
  // The other axes, from the finest on.
  struct Axis {
    Int count, fromStride, toStride;
  };
  std::vector<Axis> axes;
  for (std::size_t axis = 0; axis < from.axes.size(); ++axis)
    if (const Int count = axis == split ? positions.size() : from.axes[axis].count;
        axis != pass.axis && count > 1)
      axes.push_back({count, from.axes[axis].stride, to.axes[axis].stride});
  if (axes.empty()) axes.push_back({1, source.stride, target.stride});
  std::ranges::sort(axes, {}, [](const Axis &axis) { return std::min(axis.fromStride, axis.toStride); });
  const Axis finest = axes[0];
  const Int together = groupOf(pass), pitch = pitchAlong(pass.axis);

  // Each result goes into the line of scratch memory before that of its input.
  const auto line = [&](Int number) { return scratch + number * pitch; };
  const auto transform = [&](std::byte *in, std::byte *out) {
    const auto [kind, handle] = plans_[pass.axis - problem_.firstDimension()];
    problem_.library->execute(kind, handle, in, out);
  };
  const auto isUsable = [&](std::byte *start, Int stride, Int width) {
    return together == 1 && stride == width && problem_.library->alignmentOf(start) == 0;
  };
  const auto transformGroup = [&](std::byte *in, std::byte *out, Int lines) {
    const bool readsArray = isUsable(in, source.stride, from.width);
    if (!readsArray)
      copy({line(1), from.width, pitch}, {in, source.stride, finest.fromStride}, source.count, lines,
           from.width);
    if (isUsable(out, target.stride, to.width) && !(readsArray && in == out))
      return transform(readsArray ? in : line(1), out);
    for (Int k = 0; k < lines; ++k) transform(readsArray ? in : line(k + 1), line(k));
    copy({out, target.stride, finest.toStride}, {line(0), to.width, pitch}, target.count, lines, to.width);
  };

  Int rows = 1;
  for (const Axis &axis : std::span(axes).subspan(1)) rows *= axis.count;
  for (Int row = 0; row < rows; ++row) {
    std::byte *in = arrays[pass.from] + positions.begin * from.axes[split].stride,
              *out = arrays[pass.to] + positions.begin * to.axes[split].stride;
    for (Int rest = row; const Axis &axis : std::span(axes).subspan(1)) {
      in += rest % axis.count * axis.fromStride;
      out += rest % axis.count * axis.toStride;
      rest /= axis.count;
    }
    for (Int first = 0; first < finest.count; first += together)
      transformGroup(in + first * finest.fromStride, out + first * finest.toStride,
                     std::min(together, finest.count - first));
  }
}

} // namespace hpdl::fftw
