// stdio reaches the kernel without calling `read` and `write`, so it cannot be interposed. It goes through a
// table of functions that all streams of a kind share, and the runtime changes that table.
#pragma once

#include <cstdio>
#include <sys/types.h>

namespace hpdl::platform {

struct StreamOperations {
  ssize_t (*read)(std::FILE *, void *buffer, ssize_t size);
  /// Writes everything unless it fails, and calls `recordWrite`.
  ssize_t (*write)(std::FILE *, const void *buffer, ssize_t size);
  off_t (*seek)(std::FILE *, off_t offset, int whence);
  int (*close)(std::FILE *);
  /// `status` is a struct stat.
  int (*describe)(std::FILE *, void *status);
  /// What fflush calls.
  int (*sync)(std::FILE *);
};

/// What glibc does for a file.
extern const StreamOperations libcOperations;

/// Whether the tables of this stream and of wide streams have glibc's functions for reading and writing.
bool hasLibcOperations(std::FILE *stream);
/// Changes those tables, if they are not changed yet. Returns false if the system refuses.
bool replaceOperations(std::FILE *stream, const StreamOperations &replacements);

/// fileno, except that it leaves errno alone.
inline int descriptorOf(const std::FILE *stream) { return stream->_fileno; }

/// Keeps the stream's position and its error indicator up to date.
void recordWrite(std::FILE *stream, ssize_t count, bool failed);

} // namespace hpdl::platform
