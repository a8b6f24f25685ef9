// The descriptors that replicated code opened. Rank 0 holds the real one, and reads and writes for all. The
// others hold the same file, to use in their iterations, or /dev/null where they cannot open it.
#pragma once

#include "io/CoveredCall.h"
#include "io/Journal.h"

#include <map>
#include <string>
#include <sys/types.h>

namespace hpdl::io {

struct Descriptor {
  enum Kind : char {
    /// Not the runtime's concern.
    Own,
    /// Standard output or error. The launcher reports no write errors, so writing takes no message.
    Console,
    Shared,
    /// Another rank closed it in a construct.
    Abandoned,
  };
  Kind kind = Own;
  /// This rank holds the file itself.
  bool real = false;
  bool seekable = false, appends = false, writable = false;
  /// Hosts may cache it apart: see CachedFiles.h.
  bool mayBeStale = false;
  /// MPI's or the runtime's. The program never opened it, so it cannot close it.
  bool isRuntimes = false;
  /// On rank 0: `takeBack` has bytes.
  bool hasGivenBack = false;
  /// The same on every rank, which the descriptor's number is not.
  int id = 0;
  /// From a write that the runtime put off or brought forward. The program's next write, flush or close
  /// fails.
  int lateError = 0;
  off_t position = 0;
  /// The file's inode on rank 0.
  ino_t identity = 0;

  /// The current chunk has read or sought. It then works at `position`, and leaves the real offset alone.
  bool positioned = false;
  /// The construct has written at the real offset, so `position` is out of date.
  bool advanced = false;
  /// The write that is under way empties a buffer that the serial program would have kept.
  bool flushedByRuntime = false;
};

Descriptor &descriptor(int fd);
/// From id to number, for all descriptors that are not Own.
const std::map<int, int> &knownDescriptors();
/// The descriptor that has this id, or -1.
int numberOf(int id);

void adoptStandardDescriptors();
/// Collective. `fd` is the real descriptor on rank 0, and /dev/null elsewhere. `path` may be null.
void adopt(int fd, int folder, const char *path);
void copyDescriptor(int from, int to);
void forget(int fd);

/// Returns false if the call must fail: see rollback::allowIrreversible.
bool announceOpening(Call call, int folder, const char *path, int flags);

/// Whether a file about to be opened needs no coordination.
bool opensAlone(Call call, const char *path);

/// These are for descriptors that are not Own, in any role but Private.
ssize_t readFrom(Call call, int fd, void *buffer, std::size_t size, off_t offset = here);
ssize_t writeTo(Call call, int fd, const void *buffer, std::size_t size, off_t offset = here);
off_t seekIn(Call call, int fd, off_t offset, int whence);
int closeDescriptor(Call call, int fd);

inline bool handled(Call call, int fd) {
  return call.role != Role::Private && descriptor(fd).kind != Descriptor::Own;
}

/// Before a rank uses its own copy. Ends the job unless it holds the file itself.
void requireReal(int fd);
/// Moves a late error to errno.
bool takeLateError(int fd);
/// On rank 0: bytes of a pipe that a stream had buffered, which the next read gets again.
void giveBack(int fd, std::string_view bytes);
ssize_t takeBack(int fd, void *buffer, std::size_t size);

/// Moves a descriptor of the runtime's own out of the program's way, and returns its new number.
int keepForRuntime(int fd);
/// The numbers below this are left to the program, as far as the limit on open files allows.
constexpr int firstRuntimeDescriptor = 256;

} // namespace hpdl::io
