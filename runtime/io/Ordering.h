// Keeps output, files and exits in serial order while ranks run different iterations.
// The loop calls these in Context::Runtime, and only for constructs whose footprint has `effects`.
#pragma once

#include "base/Place.h"

#include <cstdint>

namespace hpdl::serial {

enum class Runners {
  Iterations,
  /// A `single`, in which rank 0 may also read standard input, use open files and draw from rand().
  Root,
  /// A `local`, in which ranks may agree among themselves how to share a file.
  Ranks,
};

/// Collective.
void beginEffects(Place place, Runners runners);

/// This rank is about to run `count` consecutive iterations from number `first`. Chunks come in rising order.
void beginChunk(std::int64_t first, std::int64_t count);

/// Collective, and before any other exchange that ends the construct. It does not return if an iteration
/// has ended the program.
void endEffects();

} // namespace hpdl::serial
