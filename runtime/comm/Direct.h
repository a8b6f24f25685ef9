// Long strided messages between ranks of one machine. MPI copies them twice, through small shared buffers;
// the receiver can read them once, straight from the sender's memory, in half the time.
#pragma once

#include "comm/Message.h"
#include "evaluate/Memory.h"

#include <span>

namespace hpdl {

/// Where a sender's bytes lie. It stays at its address until the receiver has answered.
struct Offer {
  std::uint64_t machine = 0, secret = 0;
  Int process = 0, stripCount = 0;
  Address self = 0, strips = 0;

  /// Offers nothing if MPI would be as fast.
  void make(std::span<const Strip> source);
  /// Returns false if the bytes must come through MPI, as when the system forbids reading another process.
  bool accept(std::span<const Strip> target) const;
  explicit operator bool() const { return stripCount > 0; }
  bool operator==(const Offer &) const = default;
};

} // namespace hpdl
