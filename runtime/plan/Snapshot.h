// A copy of some of this rank's memory, as it was at one moment.
#pragma once

#include "base/Buffer.h"
#include "evaluate/Memory.h"

namespace hpdl {

class Snapshot {
public:
  Snapshot() = default;
  explicit Snapshot(const Region &addresses) { take(addresses); }

  /// Uses the memory of the last copy again.
  void take(const Region &addresses);
  /// It writes only where something has changed, since other addresses may be read-only.
  void restore() const;

  const Region &addresses() const { return addresses_; }
  /// The copy of these addresses, which it must hold.
  const std::byte *at(Run addresses) const;
  /// The lowest address that now holds something else.
  std::optional<Address> firstChange() const;

private:
  Region addresses_;
  std::vector<Run> runs_;
  /// Where each run starts in `bytes_`.
  std::vector<std::size_t> starts_;
  Buffer bytes_;
};

} // namespace hpdl
