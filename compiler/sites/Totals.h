// The running totals of an `ordered` loop: integers that each iteration only adds to, and that decide nothing
// but what is stored and where. A rank can then run its iterations from any start to see what they add.
#pragma once

#include "sites/LoopNest.h"

#include <variant>

namespace hpdlc {

struct Total {
  /// Reads it where an iteration finds it: in a variable, or in the element that the one before has set.
  Access access;
  /// For each array that it places results in: one slot wide, at all the slots that the loop may fill. With
  /// whether the loop also reads that array.
  std::vector<std::pair<Access, bool>> slots;
};

/// Removes the accesses that the totals stand for. `interpreter` has run an iteration of `nest`.
std::variant<std::vector<Total>, Refusal> takeTotals(Scope &scope, Interpreter &interpreter,
                                                     const Directive &directive, const LoopNest &nest,
                                                     std::vector<Access> &accesses);

} // namespace hpdlc
