// Strings and vectors that iterations or tasks resize. The interpreter records a write of the whole
// container, and from then on treats its elements as the code's own memory: they travel with it.
#pragma once

#include "analysis/Roles.h"

namespace hpdl {

/// A container that the code resizes.
struct Resized {
  /// Its `type` is the footprint's verb, and its `rule` the function that first resizes it.
  Access access;
  /// Every use of it or of its elements, as a write of the container under that use's conditions.
  std::vector<Access> uses;
  /// The code always starts by replacing the contents.
  bool setFirst = false;

  void describe(FootprintWriter &writer, bool temporary) const;
};

/// Takes the containers and their elements out of the accesses. What the others load from them becomes
/// unknown.
std::vector<Resized> takeContainers(std::vector<Access> &accesses);

/// The read of the pointer that an access goes through, if that pointer is loaded.
std::optional<Access> pointerReadOf(const Access &access);

/// The containers of one loop.
class LoopContainers {
public:
  /// Removes the obstacles of those that can travel. The result is a dependence between iterations.
  std::optional<Refusal> take(Scope &scope, Interpreter &interpreter, const Clauses &clauses,
                              const std::vector<Iterations> &loops);
  void describe(Scope &scope, FootprintWriter &writer) const;
  /// The clause that would make the container at this address a temporary, or nothing.
  std::string clauseFor(Sym address) const { return clauses_.contains(address) ? clauses_.at(address) : ""; }

private:
  std::vector<std::pair<Resized, bool>> travelling_;
  std::map<Sym, std::string> clauses_;
};

} // namespace hpdl
