// The hash by which ranks compare what they have done, and tables find what they hold. It is the same on
// every rank, but is never stored, so it may change.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

namespace hpdl {

/// Mixes the values into `hash`, in order.
constexpr std::uint64_t mixHash(std::uint64_t hash, std::integral auto... values) {
  ((hash = (hash + 1 + static_cast<std::uint64_t>(values)) * 0x9e3779b97f4a7c15U, hash ^= hash >> 29), ...);
  return hash;
}

constexpr std::uint64_t hashOf(std::string_view text) {
  std::uint64_t hash = 0;
  for (const char letter : text) hash = mixHash(hash, static_cast<unsigned char>(letter));
  return hash;
}

} // namespace hpdl
