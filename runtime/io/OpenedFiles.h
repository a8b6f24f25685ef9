// Files that iterations open and write themselves. Each rank writes directly, and keeps a note of where. If
// ranks turn out to have appended to the same file, rank 0 puts it into iteration order after the loop.
#pragma once

#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Journal.h"

#include <cstdint>

namespace hpdl::io::opened {

/// Later writes belong to the chunk that starts with this iteration. Without this call, none is noted.
void beginChunk(std::int64_t first);
std::int64_t currentChunk();

/// Follows a write to a descriptor of the rank's own, and returns its result, `count`.
ssize_t noteWrite(Call call, int fd, ssize_t count, off_t offset = here);

bool anyWrites();

/// Collective, if any rank has writes. On rank 0, returns the path of a file in which ranks have overwritten
/// each other, if there is one. `ending` counts on rank 0 only.
std::string settle(Ending ending);

/// Cuts off what `settle` has found to be appended since the last `forgetAppends`.
void undoAppends();
void forgetAppends();

void shut();

} // namespace hpdl::io::opened
