// Checkpoints must know what the program learns from outside the process, and what it changes there.
#pragma once

#include "io/CoveredCall.h"

#include <sys/types.h>
#include <vector>

namespace hpdl::io {

/// It is called in Context::Runtime, by the rank and thread that make the call.
class Watcher {
public:
  // Before the call.
  virtual void opening(int at, const char *path, int flags) = 0;
  virtual void truncating(const char *path) = 0;
  /// The name itself is made or removed, so a symbolic link there is not followed.
  virtual void making(int at, const char *path) = 0;
  virtual void removing(int at, const char *path) = 0;
  virtual void renaming(int fromAt, const char *from, int toAt, const char *to) = 0;
  /// Returns false if the call is to succeed without being made.
  virtual bool makingFolder(int at, const char *path) = 0;
  /// A negative offset is the descriptor's own.
  virtual void writing(int fd, off_t offset, std::size_t size) = 0;

  // After the call, on rank 0. The first two may replace the bytes.
  virtual void haveRead(int fd, Bytes bytes) = 0;
  virtual void haveReading(std::string_view call, Bytes result, std::initializer_list<Bytes> outputs) = 0;
  virtual void haveLearnt(std::string_view name, std::string_view value) = 0;

  /// On any rank and in any context, also in a signal's handler. A signal's status is 128 more than it.
  virtual void exiting(int status) = 0;

protected:
  ~Watcher() = default;
};

/// Null unless checkpoints are kept.
inline constinit Watcher *watcher = nullptr;

/// The size of a write that may reach the end of any file.
constexpr std::size_t toTheEnd = std::size_t{1} << 62;

/// For a write that this rank is about to make for the program.
inline void announceWrite(int fd, off_t offset, std::size_t size) {
  if (watcher == nullptr) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  watcher->writing(fd, offset, size);
}

/// On one rank, other threads are the program's.
inline bool isWatchedThread() {
  return watcher != nullptr && context() == Context::OtherThread && communicator().size() == 1;
}

/// Tells the watcher of the call, if it is the program's and this rank makes it.
template <class Tell> void tellWatcher(Call call, Tell tell) {
  if (watcher == nullptr) return;
  if (call.role == Role::Private ? !isWatchedThread() : call.role == Role::Replicated && !isRoot()) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  tell(*watcher);
}

inline void announceWrite(Call call, int fd, off_t offset, std::size_t size) {
  tellWatcher(call, [&](Watcher &told) { told.writing(fd, offset, size); });
}

/// Until it is called with 0, `getpid` gives this number in place of rank 0's.
void showProcessId(pid_t id);
/// What the program would read from the clocks that never go back.
std::vector<std::int64_t> steadyClocks();
/// On every rank. Those clocks go on from these values, and the others show the true time.
void continueClocks(const std::vector<std::int64_t> &values);

} // namespace hpdl::io
