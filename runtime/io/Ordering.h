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

/// In replicated code, before each loop or `single` with `effects`. Whether a stream is in a state that its
/// chunks could not share, so that it must run serially this time. It also notes the formats that the
/// construct starts with.
bool streamsForbidSharing(std::span<const std::int64_t> printed);

// A construct calls these in Context::Runtime, and only if its footprint has `effects`.

/// Collective. With `undoable`, the caller can take back what the construct does to memory.
void beginEffects(Place place, Runners runners, bool undoable = false);

/// This rank is about to run `count` consecutive iterations from number `first`. Chunks come in rising order.
void beginChunk(std::int64_t first, std::int64_t count);

/// Collective, and before any other exchange that ends the construct. It does not return if an iteration
/// has ended the program. Returns true if the construct must be undone and run serially, which needs
/// `undoable`.
bool endEffects();

/// From any thread of an iteration, and also from a signal's handler. Its later output, and that of later
/// iterations, is dropped, and `endEffects` returns true.
void requestRerun();
/// Collective, after `endEffects`, whenever an undoable construct is to run again. Returns false if its
/// effects cannot be taken back.
bool prepareRerun();
/// Collective, when the serial run is over.
void endRerun();

/// Between beginEffects and endEffects.
bool inConstruct();
bool inLocalBlock();
/// The construct's line, or none.
Place constructPlace();
Journal &journal();

/// In Context::Runtime, for descriptors that ranks share.
void writeInOrder(int fd, std::string_view bytes, off_t offset);
/// Waits for all earlier iterations. See Journal::Target::answer.
Answer askInOrder(int fd, std::size_t size);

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
