// The memory of a call in one of the two programs, and its contents as cargo.
#pragma once

#include "coupled/Homes.h"
#include "coupled/Records.h"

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
  /// Gives the containers their lengths, and stores the small stretches. `exactly` is as for `resize`.
  Bulk unpack(Contents contents, const Cargo &cargo, bool exactly) const;

  /// The name of an argument whose container shares memory with another argument, and where either may be
  /// written; or null. Their copies would not.
  const std::string *findOverlap() const;
};

} // namespace hpdl::coupled
