#include "fftw/Wisdom.h"

#include "memory/BlockTable.h"
#include "memory/Pages.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace hpdl::fftw {
namespace {

/// Memory with the alignment of one of the program's arrays. Timing overwrites the arrays, which FFTW's
/// manual leaves undefined; on these, the real ones stay identical on all ranks and need not be gathered.
class StandIn {
public:
  StandIn(const void *array, Reach reach, bool sparse) {
    const std::size_t page = memory::pageSize();
    const std::size_t before =
        (page - reach.low) / page * page + reinterpret_cast<std::uintptr_t>(array) % page;
    const std::size_t size = (before + reach.high + page - 1) / page * page;
    block_ = memory::table::allocate(memory::Heap::Runtime, size, size, page);
    if (block_ != nullptr && sparse) memory::useHugePages(block_, static_cast<std::int64_t>(size), false);
    array_ = block_ ? static_cast<std::byte *>(block_) + before : nullptr;
  }
  ~StandIn() {
    if (block_) memory::table::remove(block_, memory::Disposal::Reuse);
  }
  StandIn(const StandIn &) = delete;
  StandIn &operator=(const StandIn &) = delete;

  std::byte *array() const { return array_; }

private:
  void *block_;
  std::byte *array_;
};

/// As a column is, which would take up all of its array if that had huge pages.
bool isSparse(const Pattern &pattern) {
  std::int64_t bytes = pattern.width;
  for (const Pattern::Axis &axis : pattern.axes) bytes *= axis.count;
  return reach(pattern).size() / 8 > bytes;
}

void gain(const Problem &problem) {
  const auto &[in, out] = problem.patterns;
  const Reach both{std::min(reach(in).low, reach(out).low), std::max(reach(in).high, reach(out).high)};
  const StandIn source(problem.arrays[In], both, isSparse(in)),
      target(problem.arrays[Out], both, isSparse(out));
  if (!source.array() || !target.array()) return;
  problem.library->destroyPlan(
      problem.plan({source.array(), problem.isInPlace() ? source.array() : target.array()}, problem.flags));
}

} // namespace

std::string Wisdom::text() const {
  char *exported = library_.exportWisdom();
  std::string wisdom = exported != nullptr ? exported : "";
  std::free(exported);
  return wisdom;
}

void Wisdom::replace(const std::string &wisdom) const {
  library_.forgetWisdom();
  if (!wisdom.empty() && !library_.importWisdom(wisdom.c_str()))
    fail({}, "FFTW on this rank cannot use the plans of rank 0, so they would round differently; "
             "run on one kind of processor, with one build of FFTW");
}

void Wisdom::share(Communicator &comm) {
  isPrivate_ = false;
  replace(comm.fromRoot(comm.isRoot() ? text() : ""));
}

void Wisdom::agree(Communicator &comm) {
  if (comm.unite(isPrivate_ ? 1 : 0) != 0) share(comm);
}

void Wisdom::time(Communicator &comm, const Problem &problem) {
  if (comm.isRoot()) gain(problem);
  share(comm);
}

void Wisdom::owe(const Problem &problem) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(debts_, problem) == 0) debts_.push_back(problem);
}

void Wisdom::settle(Communicator *comm) {
  std::unique_lock lock(mutex_);
  const std::vector<Problem> debts = std::exchange(debts_, {});
  lock.unlock();
  if (!debts.empty() && (comm == nullptr || comm->isRoot())) {
    std::ranges::for_each(debts, gain);
    becomePrivate();
  }
  if (comm != nullptr) agree(*comm);
}

void Wisdom::forgetDebts() {
  const std::scoped_lock lock(mutex_);
  debts_.clear();
}

void Wisdom::planApart(Communicator &comm, const std::function<void()> &time,
                       const std::function<void()> &plan) {
  const std::string programs = text();
  if (time) {
    if (comm.isRoot()) {
      replace(own_);
      time();
      own_ = text();
    }
    own_ = comm.fromRoot(std::move(own_));
  }
  replace(time ? own_ : "");
  plan();
  replace(programs);
}

} // namespace hpdl::fftw
