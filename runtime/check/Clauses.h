// Finds unseen calls that go outside the `reads` and `writes` of their construct.
#pragma once

#include "check/Subject.h"
#include "plan/Snapshot.h"

namespace hpdl::check {

class Clauses {
public:
  /// `evaluations` counts the work spent on this construct in all its runs.
  Clauses(Subject &subject, Probe &probe, Int &evaluations);

  void beginIteration(Int outer) {
    if (outer >= group_.end) beginGroup(outer);
  }
  void access(Run addresses, bool write);
  void finish();

private:
  void beginGroup(Int outer);
  void endGroup();
  /// Some addresses from `at` on that the access may touch; empty if `at` is not one.
  Run allowedFrom(Address at, Run addresses, bool write) const;
  bool mayBeStale(const Block &block, Run addresses) const;

  Subject &subject_;
  Probe &probe_;
  Int &evaluations_;
  /// The iterations whose sections count as one. Evaluating each alone would cost more than a short call.
  Run group_;
  Region named_, readable_, writable_;
  /// What no iteration may write, and what lies next to the sections of this group. They show what code that
  /// is not instrumented has changed.
  Snapshot untouched_, margins_;
};

} // namespace hpdl::check
