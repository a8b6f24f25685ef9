#include "io/Descriptors.h"

#include "io/Ordering.h"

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
void (*openingWatcher)(int, const char *, int) = nullptr;

[[gnu::init_priority(101)]] std::map<int, int> numbers;
[[gnu::init_priority(101)]] std::map<int, std::string> givenBack;
std::mutex numbersMutex;

void enter(int fd, Descriptor entry) {
  if (fd < 0 || fd >= descriptorLimit)
    fail({}, "rank " + std::to_string(communicator().rank()) + " has too many open files");
  forget(fd);
  std::scoped_lock lock(numbersMutex);
  entry.id = ++lastId;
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
  if (offset != here) return pread(fd, buffer, size, offset);
  auto held = givenBack.find(table[fd].id);
  if (held == givenBack.end()) return read(fd, buffer, size);
  std::size_t count = held->second.copy(static_cast<char *>(buffer), size);
  if (held->second.erase(0, count).empty()) givenBack.erase(held);
  return count;
}

ssize_t writeReal(int fd, const void *buffer, std::size_t size, off_t offset) {
  return offset == here ? write(fd, buffer, size) : pwrite(fd, buffer, size, offset);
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

/// Whether this call works at `position` instead of the real offset, which only rank 0 has.
bool takePosition(Call call, int fd) {
  Descriptor &file = table[fd];
  if (!file.seekable) return false;
  if (call.role == Role::Thread) return !isRoot();
  if (file.positioned) return true;
  if (journal().isLive())
    file.position = lseek(fd, 0, SEEK_CUR);
  else if (file.advanced)
    fail(constructPlace(), "an iteration depends on the position in a file that iterations append to");
  return file.positioned = true;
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
    long flags;
  } file{};
  if (isRoot()) {
    fstat(fd, &file.status);
    file.position = lseek(fd, 0, SEEK_CUR);
    file.flags = fcntl(fd, F_GETFL);
  }
  share(bytesOf(&file));

  bool real = isRoot();
  if (path && file.position >= 0) {
    real = real || openCopy(fd, folder, path, file.flags, file.status);
    meet(); // Rank 0 must not remove the file before the others have it.
  }
  enter(fd, {.kind = Descriptor::Shared,
             .real = real,
             .seekable = file.position >= 0,
             .appends = (file.flags & O_APPEND) != 0,
             .position = file.position});
}

void copyDescriptor(int from, int to) {
  ContextScope scope(Context::Runtime);
  enter(to, descriptor(from));
}

void forget(int fd) {
  if (descriptor(fd).kind == Descriptor::Own) return;
  std::scoped_lock lock(numbersMutex);
  numbers.erase(table[fd].id);
  givenBack.erase(table[fd].id);
  table[fd] = {};
}

void watchOpenings(void (*watcher)(int, const char *, int)) { openingWatcher = watcher; }

void announceOpening(Call call, int folder, const char *path, int flags) {
  if (!openingWatcher || !path || call.role == Role::Private) return;
  KeepErrno error;
  fetch(path);
  ContextScope scope(Context::Runtime);
  if (call.role == Role::Apart || isRoot()) openingWatcher(folder, path, flags);
}

bool opensAlone(Call call, const char *&path, bool writeOnly) {
  if (call.role == Role::Private) return true;
  // Each rank adds its own counts to gcov's files, under a lock.
  if (path && std::string_view(path).ends_with(".gcda")) return true;
  if (call.role == Role::Thread && writeOnly && !isRoot()) path = "/dev/null";
  return call.role != Role::Replicated;
}

ssize_t readFrom(Call call, int fd, void *buffer, std::size_t size, off_t offset) {
  fetch(buffer, size);
  ContextScope scope(Context::Runtime);
  if (call.role == Role::Replicated) {
    ssize_t count = onceMoving(call, fd, size, [&] { return readReal(fd, buffer, size, offset); });
    if (count > 0) share(bytesAt(buffer, count));
    return count;
  }
  requireReal(fd);
  if (offset != here) return pread(fd, buffer, size, offset);
  if (!takePosition(call, fd)) {
    if (call.role == Role::Apart) table[fd].positioned = true;
    return readReal(fd, buffer, size, here);
  }
  ssize_t count = pread(fd, buffer, size, table[fd].position);
  if (count > 0) table[fd].position += count;
  return count;
}

ssize_t writeTo(Call call, int fd, const void *buffer, std::size_t size, off_t offset) {
  fetch(buffer, size);
  ContextScope scope(Context::Runtime);
  Descriptor &file = table[fd];
  auto all = static_cast<ssize_t>(size);
  if (file.kind == Descriptor::Abandoned) return all;

  if (call.role == Role::Apart) {
    if (!inConstruct()) return writeReal(fd, buffer, size, offset);
    if (file.appends) file.positioned = false;
    if (offset == here && file.positioned && file.seekable) {
      offset = file.position;
      file.position += all;
    }
    if (offset == here) file.advanced = true;
    if (journal().isRootOnly() || (offset != here && file.real)) return writeReal(fd, buffer, size, offset);
    writeInOrder(fd, {static_cast<const char *>(buffer), size}, offset);
    return all;
  }

  if (call.role == Role::Thread || file.kind == Descriptor::Console) {
    if (offset == here) file.position += all;
    return isRoot() ? writeReal(fd, buffer, size, offset) : all;
  }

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
  if (call.role == Role::Replicated)
    return onceMoving(call, fd, whence, [&] { return lseek(fd, offset, whence); });

  if (whence == SEEK_SET && call.role == Role::Apart) file.positioned = true;
  if (!takePosition(call, fd)) return lseek(fd, offset, whence);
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
  if (call.role == Role::Apart && inConstruct()) closeInOrder(fd);
  bool failed = takeLateError(fd);
  forget(fd);
  if (file.kind != Descriptor::Shared) call.role = Role::Private;
  if (call.role == Role::Replicated && !isRoot()) close(fd);
  int result = once(call, [&] { return close(fd); }, {}, file.id);
  return failed ? -1 : result;
}

void requireReal(int fd) {
  if (descriptor(fd).real) return;
  fail(constructPlace(), "an iteration or a thread uses input that only rank 0 can reach, such as standard "
                         "input or a pipe; read it beforehand, or in a `single`");
}

bool takeLateError(int fd) {
  int error = std::exchange(descriptor(fd).lateError, 0);
  if (error) errno = error;
  return error != 0;
}

void giveBack(int fd, std::string_view bytes) {
  if (!bytes.empty()) givenBack[table[fd].id].insert(0, bytes);
}

} // namespace hpdl::io
