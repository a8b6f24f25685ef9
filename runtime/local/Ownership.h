// Which part of an array is whose while each rank runs on its own. All of this runs in Context::Runtime.
#pragma once

#include "coherence/Arrays.h"

namespace hpdl::local {

/// Only what `decompose` has laid out has owners that the program can know. The rest is made whole.
class Ownership {
public:
  /// Collective.
  Ownership(Arrays &arrays, const observe::Site &site);

  /// The begin and end of each range of this rank's elements. It lasts until the next call.
  const std::vector<long> &owned(Address first, Int count, Int elementSize);
  /// Collective. Makes each owner's part the current one.
  void finish();

private:
  /// Elements that have no layout, as those of a small array, and are cut into blocks.
  struct Blocked {
    Address first;
    Int count, elementSize;
    Run partOf(int rank, int ranks) const;
    bool operator==(const Blocked &) const = default;
  };

  Arrays &arrays_;
  const observe::Site &site_;
  std::vector<Blocked> blocked_;
  std::vector<long> bounds_;
};

} // namespace hpdl::local
