// The memory of a call in one of the two programs, and its contents as cargo.
#pragma once

#include "coupled/Containers.h"
#include "coupled/Homes.h"

namespace hpdl::coupled {

/// The stretches that go from home to home.
using Bulk = std::vector<Stretch>;

struct Frame {
  Outline outline;
  /// Where each span starts.
  std::vector<Address> starts;

  enum class Contents { All, Written };

  Address addressOf(Outline::Place place) const { return starts[place.span] + place.offset; }
  /// The value of a pointer with this target.
  Address pointerTo(Outline::Place target) const;
  /// Of a pointer into a span, or to its end. Empty if it leads elsewhere.
  std::optional<Outline::Place> placeOf(Address pointer) const;

  // These are collective, and need data to be open.

  Cargo pack(Contents contents, Bulk &bulk) const;
  /// It gives a container the length and the capacity of a buffer.
  using Fit = std::function<void(Address, const Member &, const Buffer &)>;
  /// Fits the containers, and stores the small stretches.
  Bulk unpack(Contents contents, const Cargo &cargo, const Fit &fit) const;

  /// The name of an argument whose container shares memory with another argument, and where either may be
  /// written; or null. Their copies would not.
  const std::string *findOverlap() const;
};

} // namespace hpdl::coupled
