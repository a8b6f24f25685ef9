// What the lower layers ask of those above them. runtime/entry defines these functions.
#pragma once

#include <cstddef>
#include <string>

namespace hpdl::hooks {

/// Replicated code is about to hand these bytes to the kernel, which would fail instead of faulting, or to a
/// call that one rank makes for all. Collective, and cheap when nothing there is spread. In a construct
/// it only makes them accessible.
void makeCurrent(const void *start, std::size_t size);
/// The same for all data, before a fork.
void makeAllCurrent();

/// Collective. Replicated code has read a file into these bytes, so only their homes need to keep them.
/// Returns how many at the end it has left, since their huge page is not complete.
std::size_t spread(void *start, std::size_t size);
/// Collective, now and then while replicated code reads. Does the same for the fresh pages that it has filled
/// since the last call, as with the numbers of a text file.
void spreadParsedInput();

/// A heap block for which memory::watch was called is about to be freed. With `contentsMatter` it is about to
/// be reallocated. Called in the context of the code that frees it.
/// Returns false if the block must stay where it is, for good.
bool releasing(const void *start, bool contentsMatter);

/// An access to a protected page, on any thread. Returns false if the fault is the program's own.
bool faulted(const void *address);

enum class Mpi { KeepIfUsed, End };
/// Collective, in replicated code, before it does what ranks cannot do in step. Rank 0 gets all data, prints
/// a note, and returns to go on as the serial program. The others exit. `action` follows the words "the
/// program".
void continueAlone(const std::string &action, Mpi mpi = Mpi::KeepIfUsed);

/// Collective. Ends this rank's part in the job, after which the process may exit.
void endJob();

/// Starts MPI on a single rank too, if the program uses it. Returns whether the runtime will end it.
bool provideMpi();

} // namespace hpdl::hooks
