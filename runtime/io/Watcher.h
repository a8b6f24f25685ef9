// Checkpoints must know what the program learns from outside the process, and what it changes there.
#pragma once

#include "io/CoveredCall.h"

#include <optional>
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
  /// Its mode, owner or times. Without a path, `at` is the file itself.
  virtual void changingStatus(int at, const char *path, bool followsLink) = 0;
  /// Asks whether it is there, or for its status. Without a path, `at` is the file itself. This and the next
  /// return false if the call is to find nothing there.
  virtual bool examining(int at, const char *path) = 0;
  virtual bool listing(int at, const char *path) = 0;
  /// `command` is null unless a shell runs it. If the caller only waits for the status, this may return that
  /// of an earlier run, and the program is then not started.
  virtual std::optional<int> startingProgram(const char *call, const char *command, bool onlyWaits) = 0;
  /// A negative offset is the descriptor's own.
  virtual void writing(int fd, off_t offset, std::size_t size) = 0;

  // After the call.
  virtual void programEnded(const char *command, int status) = 0;
  /// A library has opened the file, and keeps a part of its state. Without a path, it has closed it.
  virtual void holding(const void *handle, const char *path) = 0;
  virtual void haveLearnt(std::string_view name, std::string_view value) = 0;
  // On rank 0. These may replace the bytes.
  virtual void haveRead(int fd, Bytes bytes) = 0;
  virtual void haveReading(std::string_view call, Bytes result, std::initializer_list<Bytes> outputs) = 0;

  /// On any rank and in any context, also in a signal's handler. A signal's status is 128 more than it.
  virtual void exiting(int status) = 0;

protected:
  ~Watcher() = default;
};

/// Null unless checkpoints are kept.
inline constinit Watcher *watcher = nullptr;

/// Code that the ranks run apart has read a clock or a source of randomness, which cannot be replayed.
inline constinit std::atomic<bool> hasReadApart = false;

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

/// As `once`, for a call whose result may differ from run to run, and may be replaced by an earlier run's.
template <class Make> auto onceReplayed(Call call, Make make, std::initializer_list<Bytes> outputs = {}) {
  if (watcher != nullptr && (call.role == Role::Apart || isWatchedThread())) hasReadApart = true;
  const auto makeAndTell = [&] {
    auto result = make();
    if (watcher != nullptr && call.role == Role::Replicated)
      watcher->haveReading(call.name, bytesOf(&result), outputs);
    return result;
  };
  return once(call, makeAndTell, outputs);
}

inline void announceWrite(Call call, int fd, off_t offset, std::size_t size) {
  tellWatcher(call, [&](Watcher &told) { told.writing(fd, offset, size); });
}

/// From now on `getpid` gives this number, which a process of an earlier run may have had.
void showProcessId(pid_t id);
/// If the path leads into /proc by that number, makes it lead to this process, until the thread's next call.
void correctProcessIn(const char *&path);
/// What the program would read from the clocks that never go back.
std::vector<std::int64_t> steadyClocks();
/// On every rank, or in a process that has a detour. Those clocks go on from these values, and the others
/// show the true time.
void continueClocks(const std::vector<std::int64_t> &values);

} // namespace hpdl::io
