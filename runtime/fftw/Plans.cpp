// Makes the same plan on every rank, and records it. Plans that are chosen by timing differ between ranks,
// and then round differently, so rank 0 alone does the timing and the others take its wisdom.
#include "fftw/Plans.h"

#include "base/CheckMode.h"
#include "base/Context.h"
#include "fftw/Columns.h"
#include "fftw/Lines.h"
#include "fftw/Wisdom.h"

#include <map>
#include <utility>

namespace hpdl::fftw {
namespace {

/// Of the arrays: from these sizes on, a transform is worth sharing, columns are worth gathering, and timing
/// the whole transform on one rank takes too much of its memory.
constexpr Int smallestShared = Int{4} << 10, smallestGathered = Int{256} << 10,
              smallestUntimed = Int{8} << 20;

Communicator *ranks = nullptr;
std::atomic<bool> ownPlans = false;
std::mutex mutex;
/// Never destroyed, since the program's destructors may destroy plans.
std::map<const void *, Plan> &plans() {
  static auto *const instance = new std::map<const void *, Plan>;
  return *instance;
}

Wisdom &wisdomOf(const Library &library) {
  const ContextScope scope(Context::Runtime);
  const std::lock_guard lock(mutex);
  static auto *const byPrecision = new std::map<int, Wisdom>;
  return byPrecision->try_emplace(library.realSize, library).first->second;
}

bool timesPlans(unsigned flags) { return !(flags & (estimate | wisdomOnly)); }

unsigned withoutTiming(unsigned flags) { return (flags & ~(patient | exhaustive | wisdomOnly)) | estimate; }

void record(const void *handle, Plan plan) {
  static std::uint64_t count = 0;
  plan.serial = ++count;
  if (plan.lines || plan.columns) ownPlans = true;
  const std::lock_guard lock(mutex);
  plans()[handle] = std::move(plan);
}

/// Collective. Makes the plans of Lines or Columns. Null if FFTW cannot.
template <class Way> std::shared_ptr<Way> planOwn(std::optional<Way> way, Wisdom &wisdom, unsigned flags) {
  if (!way) return nullptr;
  const std::function<void()> time = [&] {
    way->plan(flags);
    way->destroyPlans();
  };
  bool planned = false;
  // Under a time limit, FFTW may not have timed anything.
  wisdom.planApart(*ranks, timesPlans(flags) ? time : nullptr, [&] {
    planned = (timesPlans(flags) && way->plan(flags | wisdomOnly)) || way->plan(withoutTiming(flags));
  });
  return planned ? std::make_shared<Way>(std::move(*way)) : nullptr;
}

void *planTogether(const Request &request) {
  const auto planWith = [&](unsigned flags) {
    return request.planner(request.closure, request.in, request.out, flags);
  };
  ranks->step({"an FFTW planner"}, request.flags);
  Wisdom &wisdom = wisdomOf(request.library);
  if (request.flags & wisdomOnly)
    wisdom.settle(ranks);
  else
    wisdom.agree(*ranks);
  void *handle = planWith(timesPlans(request.flags) ? request.flags | wisdomOnly : request.flags);
  if (handle == nullptr && !timesPlans(request.flags)) return nullptr;
  if (!request.shape) return handle != nullptr ? handle : planWith(withoutTiming(request.flags));

  const Problem problem(request);
  Plan plan = problem.touches();
  const Int size = ranks->size() > 1 && check::mode == check::Mode::Off ? reach(plan.in).size() : 0;
  const bool keepsBits = request.flags & estimate;
  if (!keepsBits && size >= smallestShared)
    plan.lines = planOwn(Lines::of(problem, ranks->size()), wisdom, measure);
  plan.untimed = handle == nullptr && plan.lines && size >= smallestUntimed;
  if (plan.untimed) {
    wisdom.owe(problem);
  } else if (handle == nullptr) {
    wisdom.time(*ranks, problem);
    handle = planWith(request.flags | wisdomOnly);
  }
  if (handle == nullptr) handle = planWith(withoutTiming(request.flags));
  if (handle != nullptr && size >= smallestGathered)
    plan.columns =
        planOwn(Columns::of(problem), wisdom, request.flags & ~(patient | exhaustive | wisdomOnly));
  if (plan.columns && keepsBits && !plan.columns->roundsLike(handle))
    std::exchange(plan.columns, nullptr)->destroyPlans();
  if (handle != nullptr)
    record(handle, std::move(plan));
  else if (plan.lines)
    plan.lines->destroyPlans();
  return handle;
}

} // namespace

void start(Communicator &comm) { ranks = &comm; }

void *hpdl_fftw_plan(const Request &request) {
  if (context() == Context::Replicated) {
    const ContextScope scope(Context::Runtime);
    return planTogether(request);
  }
  if (request.flags & wisdomOnly) hpdl_fftw_wisdom(request.library, WisdomUse::Read);
  // In a static FFTW, one planner calls another through its wrapper.
  if (context() != Context::Runtime && timesPlans(request.flags)) wisdomOf(request.library).becomePrivate();
  void *handle = request.planner(request.closure, request.in, request.out, request.flags);
  if (handle && request.shape && context() == Context::Alone && check::mode != check::Mode::Off)
    record(handle, Problem(request).touches());
  return handle;
}

void hpdl_fftw_wisdom(const Library &library, WisdomUse use) {
  const Context caller = context();
  if (caller == Context::Runtime || !anyOwnPlans()) return;
  const ContextScope scope(Context::Runtime);
  if (use == WisdomUse::Forget) return wisdomOf(library).forgetDebts();
  if (caller == Context::Replicated) ranks->step({"an export of FFTW's wisdom"});
  wisdomOf(library).settle(caller == Context::Replicated ? ranks : nullptr);
}

void hpdl_fftw_forget(const void *plan) {
  const ContextScope scope(Context::Runtime);
  std::unique_lock lock(mutex);
  const auto forgotten = plans().extract(plan);
  // In a static FFTW, destroying a plan may come here again.
  lock.unlock();
  if (forgotten && forgotten.mapped().lines) forgotten.mapped().lines->destroyPlans();
  if (forgotten && forgotten.mapped().columns) forgotten.mapped().columns->destroyPlans();
}

const Plan *findPlan(const void *handle) {
  const ContextScope scope(Context::Runtime);
  const std::lock_guard lock(mutex);
  const auto found = plans().find(handle);
  return found == plans().end() ? nullptr : &found->second;
}

bool anyOwnPlans() { return ownPlans; }

} // namespace hpdl::fftw
