// Proves that an iteration reads only what it has set in a list with a count, in a stack, or in a string.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// For an access that is about to be logged. A write at the end of what the iteration has set makes that
/// longer, and a read inside it counts as written.
void followPrefix(Machine &m, Access &access);

/// `touch` logs the reads of a string up to its end.
void readingText(Machine &m, Sym address, llvm::function_ref<void()> touch);
/// `touch` logs a write that leaves no string without an end. With `isSure`, it makes one at the address.
void writingText(Machine &m, Sym address, bool isSure, llvm::function_ref<void()> touch);

/// The prefixes that grow with a count from one round of an inner loop to the next, as by `list[n++] = j`.
/// Each is assumed at the head of the loop until a pass refutes it, which makes it a proof by induction.
class Lists {
public:
  /// A variable that the loop changes, with its value before the loop.
  struct Count {
    Cell cell;
    Sym start;
  };

  void assumeIn(State &head) const;
  /// After a pass from `head`. These two return whether the assumptions have changed.
  bool verify(const Machine &m, const State &head);
  /// Looks for a write at the count, which had moved by `moved` when the pass made its `test`.
  bool suspect(Machine &m, const Machine::Snapshot &start, const State &head, const Count &count, Sym moved,
               Sym test);

private:
  struct List {
    Count count;
    std::int64_t stride;
  };
  std::map<Sym, List> lists_;
  std::set<std::pair<Sym, Cell>> tried_;
  std::set<Sym> lostTexts_;
};

} // namespace hpdlc
