// Decides which of the strings and vectors that a loop resizes can travel.
#pragma once

#include "dependence/Resized.h"
#include "dependence/Roles.h"
#include "sites/Scope.h"

namespace hpdlc {

class LoopContainers {
public:
  /// Takes the containers out of a copy of the loop's effects, with the obstacles of those that can travel.
  /// The result is a dependence between iterations.
  std::optional<Refusal> take(Scope &scope, const Directive &directive, const Interpreter &interpreter,
                              Effects &effects, const Clauses &clauses, const std::vector<Iterations> &loops);
  void describe(Scope &scope, FootprintBuilder &builder) const;
  /// The clause that would make the container at this address a temporary, or nothing.
  Hint hintFor(Sym address) const { return hints_.contains(address) ? hints_.at(address) : Hint(); }

private:
  /// With whether each is a temporary.
  std::vector<std::pair<Resized, bool>> travelling_;
  std::map<Sym, Hint> hints_;
};

} // namespace hpdlc
