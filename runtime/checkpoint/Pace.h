// When a save is due: by the directive's `every`, and by HPDL_CHECKPOINT_INTERVAL.
#pragma once

#include "checkpoint/Common.h"

#include <optional>

namespace hpdl::checkpoint {

class Pace {
public:
  /// If it `choosesByDefault`, a directive with no `every` gets the interval `auto`.
  explicit Pace(bool choosesByDefault);

  /// Only rank 0's answer counts. The times are those of platform::monotonicTime.
  bool isDue(Int step, long every) const;
  /// For a save that is not due.
  bool canAffordSave() const;
  void noteSave(Int began, Int ended);

private:
  /// In nanoseconds. It is empty if that follows from the time that a save takes.
  std::optional<Int> interval_;
  bool isGiven_ = false, choosesByDefault_;
  Int next_ = 0, nextExtra_ = 0, spare_ = 1'000'000'000;
};

} // namespace hpdl::checkpoint
