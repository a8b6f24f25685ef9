#include "io/Descriptors.h"

#include "base/Hooks.h"
#include "io/CachedFiles.h"
#include "io/LargeReads.h"
#include "io/Ordering.h"
#include "io/Relay.h"
#include "io/Rollback.h"
#include "io/Signals.h"
#include "io/TouchedFiles.h"
#include "io/Watcher.h"
#include "platform/Process.h"

#include <fcntl.h>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

constexpr int descriptorLimit = 1 << 20;
Descriptor table[descriptorLimit];
int lastId = 0;

[[gnu::init_priority(101)]] std::map<int, int> numbers;
[[gnu::init_priority(101)]] std::map<int, std::string> givenBack;
std::mutex numbersMutex;

void enter(int fd, Descriptor entry) {
  if (fd < 0 || fd >= descriptorLimit)
    fail({}, "rank " + std::to_string(communicator().rank()) + " has too many open files");
  forget(fd);
  std::scoped_lock lock(numbersMutex);
  entry.id = ++lastId;
  entry.hasGivenBack = false;
  table[fd] = entry;
  numbers[entry.id] = fd;
}

/// Puts this rank's own copy of a file in place of /dev/null.
bool openCopy(int fd, int folder, const char *path, int flags, const struct stat &wanted) {
  int copy = openat(folder, path, (flags & (O_ACCMODE | O_APPEND | O_PATH)) | O_CLOEXEC | O_NONBLOCK);
  if (copy < 0) return false;
  // On another node, the path may name another file.
  struct stat found{};
  bool same = fstat(copy, &found) == 0 && found.st_mode == wanted.st_mode && found.st_size == wanted.st_size;
  if (same) dup3(copy, fd, O_CLOEXEC);
  close(copy);
  return same;
}

ssize_t readReal(int fd, void *buffer, std::size_t size, off_t offset) {
  const ssize_t count = offset == here ? read(fd, buffer, size) : pread(fd, buffer, size, offset);
  if (watcher != nullptr && count > 0) watcher->haveRead(fd, bytesAt(buffer, count));
  return count;
}

ssize_t writeReal(int fd, const void *buffer, std::size_t size, off_t offset) {
  announceWrite(fd, offset, size);
  if (offset != here) return pwrite(fd, buffer, size, offset);
  const std::string_view rest = rollback::notYetWritten(fd, {static_cast<const char *>(buffer), size});
  if (relay != nullptr && table[fd].kind == Descriptor::Console && relay->takeOutput(fd, rest))
    return static_cast<ssize_t>(size);
  const ssize_t count = rest.empty() && size > 0 ? 0 : write(fd, rest.data(), rest.size());
  return count < 0 ? count : count + static_cast<ssize_t>(size - rest.size());
}

/// Runs `make` as `once` does, and tells every rank where it left the offset.
template <class Make> ssize_t onceMoving(Call call, int fd, std::size_t detail, Make make) {
  struct Moved {
    ssize_t result;
    off_t position;
  };
  auto move = [&] {
    ssize_t result = make();
    return Moved{result, table[fd].seekable ? lseek(fd, 0, SEEK_CUR) : 0};
  };
  Moved moved = once(call, move, {}, table[fd].id + (detail << 24));
  table[fd].position = moved.position;
  return moved.result;
}

/// From now on the chunk works at `position` instead of the real offset, which only rank 0 has. That depends
/// on all earlier iterations, so it waits for them.
void takePosition(int fd) {
  Descriptor &file = table[fd];
  if (file.positioned) return;
  file.position = askInOrder(fd, 0).result;
  file.positioned = true;
  cached::noteOrderedUse(fd);
}

ssize_t readCopy(int fd, void *buffer, std::size_t size, off_t offset) {
  if (!cached::readsThroughRoot(fd)) return pread(fd, buffer, size, offset);
  std::size_t done = 0;
  for (off_t count = 1; done < size && count > 0; done += count) {
    const Answer answer = askInOrder(fd, size - done, offset + static_cast<off_t>(done));
    if (answer.result < 0) {
      errno = answer.error;
      return -1;
    }
    count = static_cast<off_t>(answer.bytes.copy(static_cast<char *>(buffer) + done, size - done));
  }
  return static_cast<ssize_t>(done);
}

ssize_t readApart(int fd, void *buffer, std::size_t size, off_t offset) {
  Descriptor &file = table[fd];
  if (offset != here || (file.seekable && file.real)) {
    requireReal(fd);
    touched::noteRead(file.identity);
    if (offset != here) return readCopy(fd, buffer, size, offset);
    takePosition(fd);
    const ssize_t count = readCopy(fd, buffer, size, file.position);
    file.position += std::max<ssize_t>(count, 0);
    return count;
  }
  if (file.seekable) requireReal(fd);
  file.positioned = true;
  if (size == 0) return 0;
  const Answer answer = askInOrder(fd, size);
  answer.bytes.copy(static_cast<char *>(buffer), size);
  if (answer.result < 0) errno = answer.error;
  return answer.result;
}

} // namespace

Descriptor &descriptor(int fd) {
  static Descriptor none;
  return fd >= 0 && fd < descriptorLimit ? table[fd] : none;
}

const std::map<int, int> &knownDescriptors() { return numbers; }

int numberOf(int id) {
  const auto known = numbers.find(id);
  return known == numbers.end() ? -1 : known->second;
}

void adoptStandardDescriptors() {
  adopt(STDIN_FILENO, AT_FDCWD, nullptr);
  for (int fd : {STDOUT_FILENO, STDERR_FILENO}) enter(fd, {.kind = Descriptor::Console, .real = true});
}

void adopt(int fd, int folder, const char *path) {
  KeepErrno error;
  ContextScope scope(Context::Runtime);
  struct {
    struct stat status;
    off_t position;
    long flags, isMapped, mayBeStale;
  } file{};
  if (isRoot()) {
    fstat(fd, &file.status);
    file.position = lseek(fd, 0, SEEK_CUR);
    file.flags = fcntl(fd, F_GETFL);
    file.isMapped = hasMappedFile && S_ISREG(file.status.st_mode) && platform::isMapped(file.status.st_ino);
    file.mayBeStale = cached::mayBeStale(fd);
    if (file.mayBeStale) cached::publish(file.status.st_ino);
  }
  share(bytesOf(&file));

  const bool writable = (file.flags & O_ACCMODE) != O_RDONLY;
  bool real = isRoot();
  if (path && file.position >= 0) {
    real = real || openCopy(fd, folder, path, file.flags, file.status);
    meet(); // Rank 0 must not remove the file before the others have it.
  }
  enter(fd, {.kind = Descriptor::Shared,
             .real = real,
             .seekable = file.position >= 0,
             .appends = (file.flags & O_APPEND) != 0,
             .writable = writable,
             .mayBeStale = file.mayBeStale != 0,
             .position = file.position,
             .identity = file.status.st_ino});
  if (writable && file.isMapped) hooks::continueAlone("writes to a file that it has mapped");
}

void copyDescriptor(int from, int to) {
  ContextScope scope(Context::Runtime);
  enter(to, descriptor(from));
}

void forget(int fd) {
  if (descriptor(fd).kind == Descriptor::Own && !descriptor(fd).isRuntimes) return;
  std::scoped_lock lock(numbersMutex);
  numbers.erase(table[fd].id);
  givenBack.erase(table[fd].id);
  table[fd] = {};
}

bool announceOpening(Call call, int folder, const char *path, int flags) {
  if (call.role == Role::Apart) {
    if ((flags & O_ACCMODE) != O_RDONLY) refuseInHandler();
    if (!touched::allowOpening(folder, path, flags)) return false;
  }
  if (watcher == nullptr || path == nullptr) return true;
  if (call.role != Role::Private) fetch(path);
  tellWatcher(call, [&](Watcher &told) { told.opening(folder, path, flags); });
  return true;
}

bool opensAlone(Call call, const char *path) {
  if (call.role == Role::Private) return true;
  // Each rank adds its own counts to gcov's files, under a lock.
  if (path && std::string_view(path).ends_with(".gcda")) return true;
  return call.role != Role::Replicated;
}

ssize_t readFrom(Call call, int fd, void *buffer, std::size_t size, off_t offset) {
  deliverSignals();
  if (fd != STDIN_FILENO) awaitTurn(Relay::Act::Look);
  if (call.role == Role::Replicated) noteInput(size);
  fetch(buffer, size);
  ssize_t count = 0;
  {
    const ContextScope scope(Context::Runtime);
    if (call.role != Role::Replicated) return readApart(fd, buffer, size, offset);
    count = onceMoving(call, fd, size, [&] { return readReal(fd, buffer, size, offset); });
    if (count > 0) share(bytesAt(buffer, count));
  }
  if (count < 0) deliverSignals();
  return count;
}

ssize_t writeTo(Call call, int fd, const void *buffer, std::size_t size, off_t offset) {
  fetch(buffer, size);
  ContextScope scope(Context::Runtime);
  Descriptor &file = table[fd];
  auto all = static_cast<ssize_t>(size);
  if (file.kind == Descriptor::Abandoned) return all;
  awaitTurn(file.kind == Descriptor::Console ? Relay::Act::Print : Relay::Act::Change);

  if (call.role == Role::Apart) {
    if (fd != STDERR_FILENO) refuseInHandler();
    if (!inConstruct()) return writeReal(fd, buffer, size, offset);
    if (file.appends) file.positioned = false;
    if (offset == here && file.positioned && file.seekable) {
      offset = file.position;
      file.position += all;
    }
    if (offset == here) file.advanced = true;
    if (offset != here && !rollback::allowWrite(fd, offset)) return -1;
    if (journal().isRootOnly() || (offset != here && file.real && !cached::writesThroughRoot(fd))) {
      const ssize_t count = writeReal(fd, buffer, size, offset);
      if (count > 0)
        rollback::noteOutput(fd, {static_cast<const char *>(buffer), static_cast<std::size_t>(count)});
      return cached::syncDirectWrite(fd) ? count : -1;
    }
    cached::noteOrderedUse(fd);
    writeInOrder(fd, {static_cast<const char *>(buffer), size}, offset);
    return all;
  }

  if (file.kind == Descriptor::Console) return isRoot() ? writeReal(fd, buffer, size, offset) : all;

  if (takeLateError(fd)) return -1;
  // Lengths may differ harmlessly, as when a pointer is printed. What counts is whether everything was
  // written.
  constexpr ssize_t complete = -2;
  ssize_t count = onceMoving(call, fd, 0, [&] {
    ssize_t written = writeReal(fd, buffer, size, offset);
    return written == all ? complete : written;
  });
  return count == complete ? all : std::min(count, all);
}

off_t seekIn(Call call, int fd, off_t offset, int whence) {
  ContextScope scope(Context::Runtime);
  Descriptor &file = table[fd];
  if (!file.seekable) {
    errno = ESPIPE;
    return -1;
  }
  awaitTurn(file.writable ? Relay::Act::Change : Relay::Act::Look);
  if (call.role == Role::Replicated)
    return onceMoving(call, fd, whence, [&] { return lseek(fd, offset, whence); });

  if (whence == SEEK_SET || (whence == SEEK_END && !file.writable)) file.positioned = true;
  takePosition(fd);
  if (whence == SEEK_CUR) offset += file.position;
  if (whence == SEEK_END) {
    requireReal(fd);
    struct stat status{};
    fstat(fd, &status);
    offset += status.st_size;
  }
  if (offset >= 0) return file.position = offset;
  errno = EINVAL;
  return -1;
}

int closeDescriptor(Call call, int fd) {
  ContextScope scope(Context::Runtime);
  Descriptor file = table[fd];
  if (file.writable || file.kind == Descriptor::Console) awaitTurn(Relay::Act::Change);
  if (call.role == Role::Apart && inConstruct()) journal().close(file.id);
  bool failed = takeLateError(fd);
  forget(fd);
  if (file.kind != Descriptor::Shared) call.role = Role::Private;
  if (call.role == Role::Replicated && !isRoot()) close(fd);
  int result = once(call, [&] { return close(fd); }, {}, file.id);
  return failed ? -1 : result;
}

void requireReal(int fd) {
  if (descriptor(fd).real) return cached::refresh(fd);
  fail(constructPlace(), "an iteration uses a file that only rank 0 can reach, such as a pipe; use it "
                         "beforehand, or in a `single`");
}

bool takeLateError(int fd) {
  int error = std::exchange(descriptor(fd).lateError, 0);
  if (error) errno = error;
  return error != 0;
}

void giveBack(int fd, std::string_view bytes) {
  if (bytes.empty()) return;
  givenBack[table[fd].id].insert(0, bytes);
  table[fd].hasGivenBack = true;
}

ssize_t takeBack(int fd, void *buffer, std::size_t size) {
  const std::scoped_lock lock(numbersMutex);
  std::string &held = givenBack[table[fd].id];
  const std::size_t count = held.copy(static_cast<char *>(buffer), size);
  table[fd].hasGivenBack = !held.erase(0, count).empty();
  return static_cast<ssize_t>(count);
}

int keepForRuntime(int fd) {
  if (const int moved = fcntl(fd, F_DUPFD_CLOEXEC, firstRuntimeDescriptor); moved >= 0) {
    close(fd);
    fd = moved;
  }
  if (fd >= 0) descriptor(fd).isRuntimes = true;
  return fd;
}

} // namespace hpdl::io
