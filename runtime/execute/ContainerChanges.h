// Strings and vectors that a construct may resize. Every rank holds all of them, so whichever rank changes
// one sends it to the others.
#pragma once

#include "comm/Communicator.h"
#include "plan/Plan.h"

namespace hpdl {

class ContainerChanges {
public:
  /// Remembers what they hold. Call it once the data has been fetched.
  explicit ContainerChanges(const std::vector<Container> &list);

  struct Delivery {
    Int received;
    /// Two ranks have given one container different contents. All ranks see that.
    bool clashed;
  };
  /// Collective. A temporary gets the contents that `lastRank` has.
  Delivery deliver(Communicator &comm, int lastRank) const;
  /// On every rank, after the delivery. Puts back what they held, and their capacity, but not at the old
  /// address.
  void restore() const;

private:
  /// In bytes. Where the footprint names a place at which no container lives, this is empty.
  struct View {
    Address data = 0;
    Int size = 0, capacity = 0;
    /// The buffer is among the allocations that all ranks know.
    bool recorded = false;
  };
  /// Appends the elements to `bytes`.
  static View look(const Container &container, std::vector<std::byte> &bytes);
  std::vector<std::byte> changes(bool ranLast) const;

  const std::vector<Container> &list_;
  std::vector<View> before_;
  std::vector<std::byte> contents_;
};

} // namespace hpdl
