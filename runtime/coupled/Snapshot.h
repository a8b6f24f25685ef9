// A copy of this rank's share of some stretches, which lets the caller go on before they have been sent.
#pragma once

#include "coupled/Frame.h"

namespace hpdl::coupled {

/// One thread at a time may make or destroy these.
class Snapshot {
public:
  /// `shares` has the bytes to copy of each stretch. The stretches are changed to lie in the copy.
  Snapshot(Bulk &bulk, std::span<const Region> shares);
  ~Snapshot();
  Snapshot(const Snapshot &) = delete;
  Snapshot &operator=(const Snapshot &) = delete;

private:
  /// It has room for the whole stretches, but only the pages of the shares are ever touched.
  std::span<std::byte> room_;
};

} // namespace hpdl::coupled
