// The state of the C library's random number generators.
#pragma once

#include <array>
#include <cstdint>

namespace hpdl::platform {

/// The table behind rand and random, and then the seed of drand48. Checkpoints hold these words.
using RandomState = std::array<std::uint32_t, 66>;
RandomState randomState();
/// Where that table is, which `setstate` changes.
const void *randomTable();

/// The multiplier and the addend of drand48, as lcong48 takes them.
using Congruence = std::array<unsigned short, 4>;
Congruence congruence();

void setRandomState(RandomState state, Congruence parameters = congruence());

} // namespace hpdl::platform
