// The way back from a shared construct to the state before it.
#pragma once

#include "execute/Executor.h"
#include "memory/WriteWatch.h"
#include "plan/Snapshot.h"
#include "platform/FloatingPoint.h"

#include <list>

namespace hpdl {

/// All ranks decide alike how much to keep.
class Undo {
public:
  /// Once the data has been fetched. It copies nothing for a construct that has no reason to be undone.
  void prepare(Launch &launch);

  /// Whether a serial run that goes to the end would be right after restore().
  bool isPossible() const { return snapshot_ != nullptr; }
  /// Whether one that an exception cuts short would be, too.
  bool restoresAll() const { return restoresAll_; }
  /// Whether the plan is in doubt, or a handler awaits an exception.
  bool isExpected() const { return isExpected_; }
  /// Whether this rank has raised one of the floating-point exceptions that the plan's doubt names.
  bool orderMattered() const { return held_ && held_->raised(); }
  /// After the iterations. Returns whether one has written behind the fence.
  bool endFence();
  void restore();

private:
  const Snapshot *snapshot_ = nullptr;
  bool restoresAll_ = false, isExpected_ = false;
  int exceptionFlags_ = 0;
  std::optional<platform::HeldExceptions> held_;
  std::list<memory::WriteWatch> fence_;
};

} // namespace hpdl
