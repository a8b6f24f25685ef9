// What FFTW's `execute` functions do in place of running the program's plan. The ranks share a transform of
// a whole array that is spread, each of whose phases runs as an `independent` loop does.
#include "execute/Program.h"
#include "fftw/Columns.h"
#include "fftw/Lines.h"
#include "fftw/Plans.h"
#include "geometry/Pattern.h"
#include "hpdl/runtime.h"

namespace hpdl::fftw {
namespace {

/// The array that holds all of the pattern, if the runtime knows one.
const Array *arrayAround(Arrays &arrays, const std::byte *start, const Pattern &pattern) {
  const Array *array = arrays.find(addressOf(start));
  return array != nullptr && addressOf(start) + reach(pattern).high <= array->block.addresses().end ? array
                                                                                                    : nullptr;
}

/// Whether the first and the last byte at one position along the axis have the same home.
bool keepsTogether(const Array &array, Int start, Pattern pattern, std::size_t axis) {
  const Int middle = start + pattern.axes[axis].stride * (pattern.axes[axis].count / 2);
  pattern.axes[axis].count = 1;
  const Int last = middle + reach(pattern).high - 1;
  const Layout &layout = *array.state->layout;
  return layout.byHome(Region({Run{middle, middle + 1}, Run{last, last + 1}}) & layout.covered()).size() <= 1;
}

Region bytesOf(const Pattern &pattern, Int start) {
  Box starts{.base = start};
  for (const auto [stride, count] : pattern.axes)
    if (!starts.extend(stride, count)) return {};
  return regionOf(starts, pattern.width);
}

std::string footprintOf(const Lines &lines, const Lines::Phase &phase, Place place) {
  const auto access = [&](const char *verb, End side) {
    const Pattern &pattern = lines.patternOf(side);
    std::string text = verb + std::to_string(pattern.width) + (side == In ? " at in, 0" : " at out, 0");
    for (std::size_t axis = 0; axis < pattern.axes.size(); ++axis)
      if (const auto [stride, count] = pattern.axes[axis]; count > 1)
        text += " + " + std::to_string(stride) +
                (axis == phase.split ? "*i" : "*range(0, " + std::to_string(count - 1) + ", 1)");
    return text + " must # the array of a transform\n";
  };
  std::string text = "independent " + std::to_string(place.line) + " " + place.file +
                     "\npointer in\npointer out\nindex i from 0 step 1\n" +
                     access("read ", phase.passes.front().from) + access("write ", phase.passes.front().to);
  return phase.passes.back().to == phase.passes.front().to ? text : text + access("write ", Out);
}

struct Loop {
  Lines::Phase phase;
  const char *footprint;
};

/// None unless some of the input is stale. That is so only while data is closed, since the footprint of a
/// statement with such a transform closes it.
std::vector<Loop> loopsFor(const Lines &lines, Ends arrays) {
  const RuntimeCall call;
  if (call->closing.isOpen() || !call->arrays.anySpread()) return {};
  const Pattern &input = lines.patternOf(In);
  const Array *in = arrayAround(call->arrays, arrays[In], input);
  if (in == nullptr || arrayAround(call->arrays, arrays[Out], lines.patternOf(Out)) == nullptr) return {};
  const Int start = addressOf(arrays[In]) - in->block.start;
  if (!in->state->stale.overlaps(bytesOf(input, start))) return {};

  std::vector<Loop> loops;
  for (Lines::Phase &phase : lines.phases(keepsTogether(*in, start, input, lines.outerAxis()))) {
    const char *footprint = observe::intern(footprintOf(lines, phase, call->place()))->c_str();
    loops.push_back({std::move(phase), footprint});
  }
  return loops;
}

bool share(const Lines &lines, Ends arrays) {
  std::vector<Loop> loops = loopsFor(lines, arrays);
  if (loops.empty()) return false;
  for (const auto &[phase, footprint] : loops) {
    const long count = lines.countOf(phase);
    hpdl_loop loop{};
    hpdl_loop_begin(&loop, 1, &count, footprint, arrays[In], arrays[Out]);
    while (hpdl_loop_next(&loop) != 0) lines.run(phase, {loop.begin[0], loop.end[0]}, arrays);
  }
  hpdl_close();
  const ContextScope scope(Context::Runtime);
  loops = std::vector<Loop>();
  return true;
}

void runWhole(const Lines &lines, Ends arrays) {
  for (const Lines::Phase &phase : lines.phases(true)) lines.run(phase, {0, lines.countOf(phase)}, arrays);
}

} // namespace

bool hpdl_fftw_execute(const void *handle, void *in, void *out) {
  if (!anyOwnPlans()) return false;
  static const Plan unknown;
  const Plan *found = findPlan(handle), &plan = found != nullptr ? *found : unknown;
  const Ends arrays{static_cast<std::byte *>(in != nullptr ? in : plan.source),
                    static_cast<std::byte *>(out != nullptr ? out : plan.target)};
  if (ColumnQueue *queue = ColumnQueue::current(); queue != nullptr && queue->add(plan.columns.get(), arrays))
    return true;
  if (plan.lines && runningTimeLoop == nullptr && directivesCount() && share(*plan.lines, arrays))
    return true;
  if (plan.lines && plan.untimed) runWhole(*plan.lines, arrays);
  return plan.untimed;
}

} // namespace hpdl::fftw
