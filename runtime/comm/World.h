// The ranks of the job, and the few collective operations that the runtime is built on.
#pragma once

#include "base/Context.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hpdl::world {

/// Starts MPI, and fails unless it has as many ranks as the launcher announced (0 if unknown). Without this
/// call there is one rank, and the operations below still work.
void start(int launchedRanks);
void stop();

int rank();
int size();

/// Every rank announces each construct or collective operation, whether or not it sends anything in it.
/// Later messages carry a hash of all the steps so far, `digest` included, so that ranks that disagree never
/// take each other's data: they wait, compare notes, and end the job with the lines that they reached.
/// A place with line 0 is a description, such as "a call of fopen". Every few thousand steps, one is a
/// barrier.
void step(Place place, std::uint64_t digest = 0);

void broadcast(std::span<std::byte> bytes, int root);
/// `all` receives size() pieces, in rank order. Each rank's piece has the same length.
void allgather(std::span<const std::byte> mine, std::span<std::byte> all);
/// Every rank's piece, of any length, in rank order.
std::vector<std::vector<std::byte>> allgather(std::span<const std::byte> mine);
/// The root gets every rank's piece, in rank order; the others get nothing.
std::vector<std::vector<std::byte>> gather(std::span<const std::byte> mine, int root);
void barrier();
/// A barrier that returns the bitwise or of every rank's flags.
std::uint64_t unite(std::uint64_t flags);

/// Work that must go on while this rank waits for others; null for none. It is called in all but short waits.
void setIdleTask(void (*task)());

/// Ends every rank at once, with no exit handlers.
[[noreturn]] void abort(int status);

/// Prints "FILE:LINE: hpdl: MESSAGE" from any rank, and ends the job with a failure.
[[noreturn]] void fail(Place place, const std::string &message);

} // namespace hpdl::world
