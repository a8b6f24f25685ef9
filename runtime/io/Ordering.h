// Keeps output, files and exits in serial order while ranks run different iterations.
#pragma once

#include "base/Place.h"
#include "io/Journal.h"

#include <cstdint>

namespace hpdl::io {

enum class Runners {
  Iterations,
  /// A `single`, in which rank 0 may also read standard input, use open files and draw from rand().
  Root,
  /// A `local`, in which ranks may agree among themselves how to share a file.
  Ranks,
};

// A construct calls these three in Context::Runtime, and only if its footprint has `effects`.

/// Collective.
void beginEffects(Place place, Runners runners);

/// This rank is about to run `count` consecutive iterations from number `first`. Chunks come in rising order.
void beginChunk(std::int64_t first, std::int64_t count);

/// Collective, and before any other exchange that ends the construct. It does not return if an iteration
/// has ended the program.
void endEffects();

/// Between beginEffects and endEffects.
bool inConstruct();
/// The construct's line, or none.
Place constructPlace();
Journal &journal();

/// In Context::Runtime, for descriptors that ranks share.
void writeInOrder(int fd, std::string_view bytes, off_t offset);
void closeInOrder(int fd);

/// Lets output flow, and leaves the construct for good if an earlier iteration has ended the program. For any
/// moment at which the first thread may call MPI; it does nothing on other threads.
void makeProgress(bool now = false);

/// The current iteration ends the program, unless an earlier one does.
[[noreturn]] void endInOrder(Ending ending);

/// Until the construct ends, `task` runs on a rank that ends the program, before it waits for earlier
/// iterations.
void setEndingTask(void (*task)(Ending));

/// Leaves the current iteration for good, because another is ending the program.
[[noreturn]] void abandonConstruct();

/// Flushes stdio and filebufs on the descriptors that ranks share, in the current context.
void flushAllStreams();

} // namespace hpdl::io
