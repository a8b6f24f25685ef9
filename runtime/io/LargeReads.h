// Replicated code that reads a large array would make every rank hold all of it. So the data is read in
// pieces, and spread over the ranks as each huge page is complete.
#pragma once

#include "platform/Machine.h"

#include <algorithm>
#include <cstddef>
#include <sys/types.h>

namespace hpdl::io {

/// Replicated code has read these bytes. One call may go on where the last has stopped.
void noteFilled(const void *start, std::size_t size);

/// Before replicated code asks for so many bytes, wherever they go from there.
void noteInput(std::size_t size);

/// `read` takes a place, a size and the number of bytes so far, and returns what the system call would.
template <class Read> ssize_t readInPieces(void *buffer, std::size_t size, Read read) {
  for (std::size_t done = 0;;) {
    std::byte *const to = static_cast<std::byte *>(buffer) + done;
    const std::size_t piece = std::min<std::size_t>(size - done, platform::hugePageSize);
    const ssize_t count = read(to, piece, done);
    if (count < 0) return done > 0 ? static_cast<ssize_t>(done) : count;
    noteFilled(to, count);
    done += count;
    if (done == size || static_cast<std::size_t>(count) < piece) return static_cast<ssize_t>(done);
  }
}

} // namespace hpdl::io
