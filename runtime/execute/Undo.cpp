#include "execute/Undo.h"

#include "execute/Program.h"
#include "io/Ordering.h"

namespace hpdl {
namespace {

/// A construct with effects hardly ever has to be undone. It keeps a copy that costs less than its barrier
/// does, or a larger one for as long as all its copies together take only milliseconds.
bool canAfford(Statement &statement, Int bytes) {
  constexpr Int cheap = Int{8} << 10, budget = Int{16} << 20;
  if (bytes <= cheap) return true;
  if (statement.history.bytesKept + bytes > budget) return false;
  statement.history.bytesKept += bytes;
  return true;
}

} // namespace

void Undo::prepare(Launch &launch) {
  const Plan &plan = launch.plan().plan;
  if (!plan.undo || !launch.undoable) return HPDL_ASSERT(!plan.doubt);
  Statement &statement = *launch.statement;
  const Footprint &footprint = statement.footprint();
  const bool caught = launch.mayBeCaught();
  isExpected_ = caught || plan.doubt;
  restoresAll_ = caught || (footprint.effects && canAfford(statement, plan.undo->all.bytes));
  const bool mayHelp = footprint.effects || !plan.containers.empty();
  if (!restoresAll_ && !plan.doubt && !(mayHelp && canAfford(statement, plan.undo->inputs.bytes))) return;

  const observe::Span span(observe::Activity::Transfer);
  launch.program.snapshot.take((restoresAll_ ? plan.undo->all : plan.undo->inputs).addresses);
  snapshot_ = &launch.program.snapshot;
  exceptionFlags_ = std::fetestexcept(FE_ALL_EXCEPT);
  // Where the order of the iterations raises an exception, only the serial run may trap.
  if (plan.doubt.exceptions != 0) held_.emplace(plan.doubt.exceptions);
  // An iteration that goes on to end the program must not do so before its write has been delivered.
  for (const Run pages : plan.undo->fence.runs())
    fence_.emplace_back(std::span(bytesAt(pages.begin), pages.size()),
                        footprint.effects ? io::requestRerun : nullptr);
}

bool Undo::endFence() {
  const bool crossed = std::ranges::any_of(fence_, &memory::WriteWatch::written);
  fence_.clear();
  return crossed;
}

void Undo::restore() {
  HPDL_ASSERT(isPossible());
  snapshot_->restore();
  held_.reset();
  platform::setExceptionFlags(exceptionFlags_);
}

} // namespace hpdl
