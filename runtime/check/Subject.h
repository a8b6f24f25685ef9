// One run of a construct: what its footprint says, and the words for reporting on it.
#pragma once

#include "check/CheckedMemory.h"
#include "check/Probe.h"
#include "plan/Schedule.h"
#include "plan/Uses.h"

namespace hpdl::check {

class Subject {
public:
  Subject(const Footprint &footprint, std::vector<Int> arguments, const Counts &counts, CheckedMemory &known);

  /// The addresses of the uses that `wanted` picks.
  Region addresses(const std::vector<Use> &some, const std::function<bool(const Use &)> &wanted) const;
  /// The block that holds the address, unless it is the iteration's own or unknown.
  std::optional<Block> blockAt(Address address) const;
  const Block &blockOf(const Use &use) const { return uses.blocks()[use.block]; }

  std::string nameOf(const Use &use) const;
  /// As in "element 7 of 'a'".
  std::string place(Address address) const;
  /// As in "iteration i = 3".
  std::string iteration(IterationNumber number);
  [[noreturn]] void fail(const std::string &message) const;

  const Footprint &footprint;
  const std::vector<Int> arguments;
  const Counts counts;
  CheckedMemory &known;
  Evaluator evaluator;
  const Uses uses;

private:
  std::string nameOf(Expr expr) const;
};

inline bool writes(const Use &use) { return use.access->verb != Verb::Read; }

} // namespace hpdl::check
