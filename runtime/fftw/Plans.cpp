// Makes the same plan on every rank, and records it. Plans that are chosen by timing differ between ranks,
// and then round differently, so rank 0 alone does the timing and the others take its wisdom.
#include "fftw/Plans.h"

#include "base/CheckMode.h"
#include "base/Context.h"
#include "fftw/Patterns.h"
#include "memory/BlockTable.h"
#include "memory/Pages.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

namespace hpdl::fftw {
namespace {

Communicator *ranks = nullptr;
std::mutex mutex;
/// Never destroyed, since the program's destructors may destroy plans.
std::map<const void *, Plan> &plans() {
  static auto *const instance = new std::map<const void *, Plan>;
  return *instance;
}

/// The precisions, as bits, in which this rank has timed plans on its own.
std::atomic<int> privateWisdom = 0;

bool timesPlans(unsigned flags) { return !(flags & (estimate | wisdomOnly)); }

unsigned withoutTiming(unsigned flags) { return (flags & ~(patient | exhaustive)) | estimate; }

/// Memory with the alignment of one of the program's arrays. Timing overwrites the arrays, which FFTW's
/// manual leaves undefined; on these, the real ones stay identical on all ranks and need not be gathered.
class StandIn {
public:
  StandIn(const void *array, Reach reach) {
    const std::size_t page = memory::pageSize();
    const std::size_t before =
        (page - reach.low) / page * page + reinterpret_cast<std::uintptr_t>(array) % page;
    const std::size_t size = before + reach.high;
    block_ = memory::table::allocate(memory::Heap::Runtime, size, size, page);
    array_ = block_ ? static_cast<std::byte *>(block_) + before : nullptr;
  }
  ~StandIn() {
    if (block_) memory::table::remove(block_, memory::Disposal::Reuse);
  }
  StandIn(const StandIn &) = delete;
  StandIn &operator=(const StandIn &) = delete;

  void *array() const { return array_; }

private:
  void *block_, *array_;
};

void gainWisdom(const Request &request, const Plan &plan) {
  const Reach in = reach(plan.in), out = reach(plan.out);
  const Reach both{std::min(in.low, out.low), std::max(in.high, out.high)};
  const StandIn source(request.in, both), target(request.out, both);
  if (!source.array() || !target.array()) return;
  void *output = request.in == request.out ? source.array() : target.array();
  request.library.destroyPlan(request.planner(request.closure, source.array(), output, request.flags));
}

bool anyPrivateWisdom(const Library &library) {
  const auto mine = std::byte((privateWisdom.fetch_and(~library.realSize) & library.realSize) != 0);
  const std::vector<std::byte> all = ranks->fromAll(mine);
  return std::ranges::count(all, std::byte{1}) > 0;
}

void shareWisdom(const Library &library) {
  std::string wisdom;
  if (char *text = ranks->rank() == 0 ? library.exportWisdom() : nullptr) {
    wisdom = text;
    std::free(text);
  }
  wisdom = ranks->fromRoot(std::move(wisdom));
  library.forgetWisdom();
  if (!library.importWisdom(wisdom.c_str()))
    fail({}, "FFTW on rank " + std::to_string(ranks->rank()) +
                 " cannot use the plans of rank 0, so they would round differently; "
                 "run on one kind of processor, with one build of FFTW");
}

void record(const void *handle, Plan plan) {
  static std::uint64_t count = 0;
  plan.serial = ++count;
  const std::lock_guard lock(mutex);
  plans()[handle] = std::move(plan);
}

void *planTogether(const Request &request) {
  const auto planWith = [&](unsigned flags) {
    return request.planner(request.closure, request.in, request.out, flags);
  };
  ranks->step({"an FFTW planner"}, request.flags);
  Plan plan = request.shape ? describe(request) : Plan();
  const bool timed = request.shape && timesPlans(request.flags);
  if (timed && ranks->rank() == 0) gainWisdom(request, plan);
  if (anyPrivateWisdom(request.library) || timed) shareWisdom(request.library);

  void *handle = planWith(timesPlans(request.flags) ? request.flags | wisdomOnly : request.flags);
  if (!handle && timesPlans(request.flags)) handle = planWith(withoutTiming(request.flags));
  if (handle && request.shape) record(handle, std::move(plan));
  return handle;
}

} // namespace

void start(Communicator &comm) { ranks = &comm; }

void *hpdl_fftw_plan(const Request &request) {
  if (context() == Context::Replicated) {
    const ContextScope scope(Context::Runtime);
    return planTogether(request);
  }
  // In a static FFTW, one planner calls another through its wrapper.
  if (context() != Context::Runtime && timesPlans(request.flags)) privateWisdom |= request.library.realSize;
  void *handle = request.planner(request.closure, request.in, request.out, request.flags);
  if (handle && request.shape && context() == Context::Alone && check::mode != check::Mode::Off)
    record(handle, describe(request));
  return handle;
}

void hpdl_fftw_forget(const void *plan) {
  const ContextScope scope(Context::Runtime);
  const std::lock_guard lock(mutex);
  plans().erase(plan);
}

const Plan *findPlan(const void *handle) {
  const ContextScope scope(Context::Runtime);
  const std::lock_guard lock(mutex);
  const auto found = plans().find(handle);
  return found == plans().end() ? nullptr : &found->second;
}

} // namespace hpdl::fftw
