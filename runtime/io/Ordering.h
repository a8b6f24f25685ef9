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
/// Whether the std::ostream at this address has the buffer of a file or of a standard stream.
bool printsToDescriptor(std::int64_t stream);

// A construct calls these in Context::Runtime, and only if it has effects.

enum class Undoing {
  Impossible,
  /// The caller can take back what the construct does to memory.
  Possible,
  /// It may well have to, so iterations are kept from doing anything else that could not be taken back.
  Expected,
  /// The same, and until the end nobody knows whether the iterations print what the serial ones do.
  InDoubt,
};

/// Collective.
void beginEffects(Place place, Runners runners, Undoing undoing = Undoing::Impossible);
/// Before the first chunk of a loop that can be undone. It returns a second time if this rank has left an
/// iteration that the serial program may never reach. `caller` is the stack pointer of the loop's function.
void markReturnPoint(const void *caller);
/// Whether the construct is known to need a second run, so that its other chunks do not matter.
bool awaitsRerun();
/// From an iteration, with no lock held. Goes to the return point if a second run has been waiting for long.
void leaveIfAwaited();

/// This rank is about to run `count` consecutive iterations from number `first`. Chunks come in rising order.
void beginChunk(std::int64_t first, std::int64_t count);

/// Collective, and before any other exchange that ends the construct. It does not return if an iteration
/// has ended the program. Returns true if the construct must be undone and run serially, which must be
/// possible.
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
Answer askInOrder(int fd, std::size_t size, off_t offset = here);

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
