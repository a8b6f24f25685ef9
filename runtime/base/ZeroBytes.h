// Stretches of zeros, which need neither be sent nor be written again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace hpdl {

/// Zeros are looked for in lines of this many bytes.
inline constexpr std::size_t zeroLine = 64;

/// Not by memcmp, whose interceptor under a sanitizer would object to bytes that the program never reads.
inline bool isZeroLine(const std::byte *line) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0, word = 0; at < zeroLine; at += sizeof word) {
    __builtin_memcpy(&word, line + at, sizeof word);
    bits |= word;
  }
  return bits == 0;
}

/// The length of the whole lines of zeros at the start.
inline std::size_t leadingZeros(std::span<const std::byte> bytes) {
  std::size_t length = 0;
  while (length + zeroLine <= bytes.size() && isZeroLine(&bytes[length])) length += zeroLine;
  return length;
}

/// Writes only where there is something else. A page that this rank has never written thus takes no memory,
/// and is quick to read.
inline void makeZero(std::span<std::byte> bytes) {
  constexpr std::size_t mostAtOnce = 8192;
  while (!(bytes = bytes.subspan(leadingZeros(bytes))).empty()) {
    const std::size_t length = std::min(bytes.size(), mostAtOnce);
    std::memset(bytes.data(), 0, length);
    bytes = bytes.subspan(length);
  }
}

} // namespace hpdl
