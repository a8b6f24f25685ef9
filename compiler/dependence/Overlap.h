// Whether the accesses of two tasks use the same bytes.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

enum class Meeting {
  /// Nothing suggests that they do, so the user's assertion stands.
  Unlikely,
  /// They start at the same place, but one may not happen, or data decides where it goes on.
  Likely,
  Certain
};

Meeting meeting(const Access &a, const Access &b);

/// Whether an earlier one of the accesses may have set what the read finds, through another pointer.
bool mayBeSetThroughAlias(const Access &read, llvm::ArrayRef<Access> accesses,
                          const Interpreter &interpreter);

/// Whether the read may go past either end of what the writes span. It is false if the iteration or data
/// decides where one of them ends.
bool mayReachBeyond(const Access &read, const std::vector<const Access *> &writes);
/// Whether both start and end at the same offsets, even if data decides those.
bool haveSameEnds(const Access &a, const Access &b);

/// Whether they cover exactly the same bytes.
bool coincide(const Access &a, const Access &b);

/// Whether it happens, unless an inner loop is empty.
bool isUnconditional(const Access &access);

} // namespace hpdlc
