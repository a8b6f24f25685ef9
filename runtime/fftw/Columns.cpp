#include "fftw/Columns.h"

#include "evaluate/Memory.h"

#include <cstring>
#include <utility>

namespace hpdl::fftw {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local constinit ColumnQueue *queue = nullptr;

/// The planner may go by whether strides are multiples of a vector's size.
constexpr Int vectorBytes = 32;

Pattern::Axis lineOf(const Problem &problem, End end) { return problem.patterns[end].axes.back(); }

/// FFTW's account of a plan, less the strides, which only Rader's algorithm prints.
std::string stepsOf(const Library &library, void *plan) {
  char *printed = library.print(plan);
  std::string text = printed != nullptr ? printed : "";
  std::free(printed);
  for (const char *label : {"/is=", "/os="})
    for (std::size_t at = 0; (at = text.find(label, at)) != std::string::npos;)
      text.erase(at, text.find_first_not_of("-0123456789", at + std::strlen(label)) - at);
  return text;
}

} // namespace

Columns::Columns(const Problem &problem)
    : wide_(problem), narrow_(problem),
      mostColumns_(groupBytes / std::max(problem.patterns[In].width, problem.patterns[Out].width)) {
  for (Pattern &pattern : narrow_.patterns) {
    Int &stride = pattern.axes.back().stride;
    stride = groupBytes + (stride - 1) % vectorBytes + 1;
  }
}

std::optional<Columns> Columns::of(const Problem &problem) {
  const auto isColumn = [](const Pattern &pattern) {
    return pattern.axes.size() == 1 && pattern.axes[0].stride >= 2 * groupBytes;
  };
  const Plan touched = problem.touches();
  if (problem.kinds.size() != 1 || touched.spoilsInput || !isColumn(touched.in) || !isColumn(touched.out) ||
      lineOf(problem, In).count == 1)
    return std::nullopt;
  return Columns(problem);
}

Int Columns::scratchBytes() const {
  return (narrow_.isInPlace() ? 1 : 2) *
         ceilDiv(std::max(reach(narrow_.patterns[In]).size(), reach(narrow_.patterns[Out]).size()) +
                     groupBytes + cacheLine,
                 cacheLine) *
         cacheLine;
}

Ends Columns::placesFor(Ends arrays, std::byte *scratch) const {
  return {scratch + addressOf(arrays[In]) % cacheLine,
          scratch + addressOf(arrays[Out]) % cacheLine + (narrow_.isInPlace() ? 0 : scratchBytes() / 2)};
}

bool Columns::plan(unsigned flags) {
  const Scratch scratch(scratchBytes());
  plan_ = narrow_.plan(placesFor(wide_.arrays, scratch.start), flags);
  return plan_ != nullptr;
}

void Columns::destroyPlans() {
  if (plan_ != nullptr) wide_.library->destroyPlan(std::exchange(plan_, nullptr));
}

bool Columns::roundsLike(void *other) const {
  const std::string steps = stepsOf(*wide_.library, plan_);
  return !steps.empty() && steps == stepsOf(*wide_.library, other);
}

bool Columns::continues(Ends first, Int count, Ends next) const {
  const auto hull = [&](End end) {
    return Run{addressOf(first[end]), addressOf(next[end]) + reach(wide_.patterns[end]).high};
  };
  const auto follows = [&](End end) { return next[end] == first[end] + count * wide_.patterns[end].width; };
  // One column's output may be the input of the next.
  return count < mostColumns_ && follows(In) && follows(Out) &&
         (wide_.isInPlace() || (hull(In) & hull(Out)).empty());
}

void Columns::run(Ends first, Int count, std::byte *scratch) const {
  const Ends near = placesFor(first, scratch);
  const auto group = [](const Problem &problem, Ends arrays, End end) {
    return Group{arrays[end], lineOf(problem, end).stride, problem.patterns[end].width};
  };
  const Int inWidth = wide_.patterns[In].width, outWidth = wide_.patterns[Out].width;
  copy(group(narrow_, near, In), group(wide_, first, In), lineOf(wide_, In).count, count, inWidth);
  for (Int column = 0; column < count; ++column)
    wide_.library->execute(wide_.transform, plan_, near[In] + column * inWidth,
                           near[Out] + column * outWidth);
  copy(group(wide_, first, Out), group(narrow_, near, Out), lineOf(wide_, Out).count, count, outWidth);
}

ColumnQueue::ColumnQueue(const Region &addresses) : addresses_(addresses) { queue = this; }
ColumnQueue::~ColumnQueue() { queue = nullptr; }
ColumnQueue *ColumnQueue::current() { return queue; }

bool ColumnQueue::add(const Columns *columns, Ends arrays) {
  if (count_ > 0 && columns == columns_ && columns->continues(first_, count_, arrays)) {
    ++count_;
    return true;
  }
  flush();
  const auto mayWait = [&](const std::byte *start) {
    return addresses_.overlaps(Run{addressOf(start), addressOf(start) + 1});
  };
  if (columns == nullptr || !std::ranges::all_of(arrays, mayWait)) return false;
  if (std::exchange(columns_, columns) != columns) scratch_.emplace(columns->scratchBytes());
  first_ = arrays;
  count_ = 1;
  return true;
}

void ColumnQueue::flush() {
  if (count_ > 0 && scratch_) columns_->run(first_, std::exchange(count_, 0), scratch_->start);
}

} // namespace hpdl::fftw
