// State of the process and the standard libraries that a `single` may change, and that the other ranks then
// need.
#pragma once

#include <array>
#include <cstdint>

namespace hpdl::serial {

/// The table behind rand and random, and then the seed of drand48.
using RandomState = std::array<std::uint32_t, 66>;
RandomState randomState();
void setRandomState(RandomState state);

/// This rank has changed its working folder on its own.
void noteNewFolder();

/// Collective. Hands on the state of rand, drand48 and std::cin, and the working folder.
void shareHiddenState();

} // namespace hpdl::serial
