// The ranks of the job, and the few collective operations that the runtime is built on.
#pragma once

#include "process/Context.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hpdl::world {

int rank();
int size();

/// Every rank announces each construct or collective operation, whether or not it sends anything in it.
/// Later messages carry a hash of all the steps so far, `digest` included, so that ranks that disagree never
/// take each other's data: they wait, compare notes, and end the job with the lines that they reached.
void step(Place place, std::uint64_t digest = 0);

void broadcast(std::span<std::byte> bytes, int root);
/// `all` receives size() pieces, in rank order. Each rank's piece has the same length.
void allgather(std::span<const std::byte> mine, std::span<std::byte> all);
/// The root gets every rank's piece, in rank order; the others get nothing.
std::vector<std::vector<std::byte>> gather(std::span<const std::byte> mine, int root);
void barrier();

/// Prints "FILE:LINE: hpdl: MESSAGE" from any rank, and ends the job with a failure.
[[noreturn]] void fail(Place place, const std::string &message);

} // namespace hpdl::world
