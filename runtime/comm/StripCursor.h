// Walks the bytes of some strips.
#pragma once

#include "comm/Message.h"
#include "evaluate/Memory.h"

namespace hpdl {

class StripCursor {
public:
  explicit StripCursor(std::span<const Strip> strips) : strips_(strips) {}

  /// The bytes that are left in the current run; 0 at the end.
  Int available() const { return strips_.empty() ? 0 : strips_[0].length - offset_; }
  /// The next ones, as far as the current run has them.
  std::span<std::byte> take(Int most) {
    const Strip &strip = strips_[0];
    const std::span piece(bytesAt(strip.start + run_ * strip.stride + offset_), std::min(most, available()));
    offset_ += std::ssize(piece);
    if (offset_ < strip.length) return piece;
    offset_ = 0;
    if (++run_ == strip.count) {
      run_ = 0;
      strips_ = strips_.subspan(1);
    }
    return piece;
  }

private:
  std::span<const Strip> strips_;
  Int run_ = 0, offset_ = 0;
};

} // namespace hpdl
