// The covered calls that make or take a descriptor.
#include "base/Hooks.h"
#include "io/CachedFiles.h"
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/LargeReads.h"
#include "io/OpenedFiles.h"
#include "io/Relay.h"
#include "io/Rollback.h"
#include "io/Setup.h"
#include "io/Signals.h"
#include "io/TemporaryNames.h"
#include "io/Watcher.h"
#include "platform/Machine.h"
#include "platform/Process.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

namespace hpdl::io {
namespace {

/// Rank 0 runs `make`, which returns a descriptor for `path`, and may first fill in `madeName`.
template <class Make> int openShared(Call call, int folder, const char *path, Bytes madeName, Make make) {
  fetch(path);
  int fd = once(call, make, {madeName});
  if (fd < 0) return fd;
  ContextScope scope(Context::Runtime);
  if (!isRoot()) fd = open("/dev/null", O_RDWR | O_CLOEXEC);
  adopt(fd, folder, path);
  return fd;
}

template <class Original>
int openFile(Call call, int folder, const char *path, int flags, Original original) {
  routed(call, {PathUse::Open, folder, &path, flags});
  correctProcessIn(path);
  if (!announceOpening(call, folder, path, flags)) return -1;
  if (opensAlone(call, path)) return original(path, flags);
  return openShared(call, folder, path, {}, [&] { return original(path, flags); });
}

template <class Make> int openTemporary(Call call, char *pattern, int suffix, int flags, Make make) {
  if (call.role == Role::Apart && !rollback::allowIrreversible()) return -1;
  if (isHeard(call))
    return makeTemporary(pattern, suffix, [&] {
      return open(pattern, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
    });
  if (call.role != Role::Replicated) return make();
  return openShared(call, AT_FDCWD, pattern, bytesAt(pattern, std::strlen(pattern)), make);
}

/// Every rank makes a copy of its own descriptor.
int copied(Call call, int from, int to) {
  if (call.role == Role::Private || to < 0 || to == from) return to;
  if (call.role == Role::Replicated && handled(call, from))
    copyDescriptor(from, to);
  else
    forget(to);
  return to;
}

/// The program is about to put a file at this number.
void vacate(Call call, int fd) {
  if (call.role != Role::Replicated) return;
  announce(call.name);
  awaitTurn(Relay::Act::Change);
  if (anyRank(descriptor(fd).isRuntimes))
    hooks::continueAlone("takes over a descriptor that MPI uses", hooks::Mpi::End);
}

/// Closes the program's descriptors in a range, the shared ones in an order that all ranks agree on.
void closeEach(unsigned first, unsigned last) {
  std::vector<int> all;
  {
    const ContextScope scope(Context::Runtime);
    all = platform::openDescriptors();
  }
  std::ranges::sort(all, {}, [](int fd) { return descriptor(fd).id; });
  for (const unsigned fd : all)
    if (fd >= first && fd <= last) close(static_cast<int>(fd));
}

template <class Transfer> ssize_t eachPiece(const iovec *pieces, int count, off_t offset, Transfer transfer) {
  ssize_t total = 0;
  for (iovec piece : std::span(pieces, std::max(count, 0))) {
    if (piece.iov_len == 0) continue;
    ssize_t moved = transfer(piece.iov_base, piece.iov_len, offset == here ? here : offset + total);
    if (moved < 0) return total ? total : moved;
    total += moved;
    if (static_cast<std::size_t>(moved) < piece.iov_len) break;
  }
  return total;
}

/// A descriptor of the process's own still needs its buffer to be current, since the kernel does not fault.
ssize_t readAny(Call call, int fd, void *buffer, std::size_t size, off_t offset) {
  // A second piece from a pipe could wait where the whole call would not.
  if (call.role == Role::Replicated && handled(call, fd) && descriptor(fd).seekable)
    return readInPieces(buffer, size, [&](void *to, std::size_t piece, off_t done) {
      return readFrom(call, fd, to, piece, offset == here ? here : offset + done);
    });
  if (handled(call, fd)) return readFrom(call, fd, buffer, size, offset);
  fetch(buffer, size);
  ContextScope scope(Context::Runtime);
  return offset == here ? read(fd, buffer, size) : pread(fd, buffer, size, offset);
}

ssize_t writeAny(Call call, int fd, const void *buffer, std::size_t size, off_t offset) {
  if (handled(call, fd)) {
    const ssize_t count = writeTo(call, fd, buffer, size, offset);
    if (count < 0) deliverSignals(); // Such as SIGPIPE.
    return count;
  }
  fetch(buffer, size);
  announceWrite(call, fd, offset, size);
  ContextScope scope(Context::Runtime);
  const ssize_t count = offset == here ? write(fd, buffer, size) : pwrite(fd, buffer, size, offset);
  return opened::noteWrite(call, fd, count, offset);
}

template <class Make> auto onceFor(Call call, int fd, Make make, std::initializer_list<Bytes> outputs = {}) {
  if (!handled(call, fd)) call.role = Role::Private;
  return once(call, make, outputs);
}

/// As onceFor, for calls that would go wrong unnoticed on /dev/null.
template <class Make>
auto onceOnFile(Call call, int fd, Make make, std::initializer_list<Bytes> outputs = {}) {
  if (outputs.size() > 0) routed(call, {PathUse::Measure, fd});
  if (handled(call, fd) && outputs.size() == 0) awaitTurn(Relay::Act::Change);
  if (call.role == Role::Apart && handled(call, fd)) {
    requireReal(fd);
    if (descriptor(fd).writable && !rollback::allowIrreversible()) return decltype(make()){-1};
    const auto result = make();
    return cached::syncDirectWrite(fd) ? result : -1;
  }
  return onceFor(call, fd, make, outputs);
}

bool anyHandled(Call call, int count, const fd_set *set) {
  for (int fd = 0; set && fd < std::min(count, FD_SETSIZE); fd++)
    if (FD_ISSET(fd, set) && handled(call, fd)) return true;
  return false;
}

} // namespace

// Opening

HPDL_INTERPOSE(int, open, (const char *path, int flags, ...)) {
  HPDL_OPTIONAL(mode_t, mode, flags);
  return openFile(HPDL_CALL, AT_FDCWD, path, flags,
                  [&](const char *name, int how) { return original()(name, how, mode); });
}
HPDL_INTERPOSE(int, openat, (int folder, const char *path, int flags, ...)) {
  HPDL_OPTIONAL(mode_t, mode, flags);
  return openFile(HPDL_CALL, folder, path, flags,
                  [&](const char *name, int how) { return original()(folder, name, how, mode); });
}
HPDL_INTERPOSE(int, __open_2, (const char *path, int flags)) {
  return openFile(HPDL_CALL, AT_FDCWD, path, flags, original());
}
HPDL_INTERPOSE(int, __openat_2, (int folder, const char *path, int flags)) {
  return openFile(HPDL_CALL, folder, path, flags,
                  [&](const char *name, int how) { return original()(folder, name, how); });
}
HPDL_INTERPOSE(int, creat, (const char *path, mode_t mode)) {
  return openFile(HPDL_CALL, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC,
                  [&](const char *name, int) { return original()(name, mode); });
}

#define HPDL_TEMPORARY(name, parameters, arguments, suffix, flags)                                           \
  HPDL_INTERPOSE(int, name, parameters) {                                                                    \
    return openTemporary(HPDL_CALL, pattern, suffix, flags, [&] { return original() arguments; });           \
  }                                                                                                          \
  HPDL_ALIAS(name##64, name);

HPDL_TEMPORARY(mkstemp, (char *pattern), (pattern), 0, 0)
HPDL_TEMPORARY(mkstemps, (char *pattern, int suffix), (pattern, suffix), suffix, 0)
HPDL_TEMPORARY(mkostemp, (char *pattern, int flags), (pattern, flags), 0, flags)
HPDL_TEMPORARY(mkostemps, (char *pattern, int suffix, int flags), (pattern, suffix, flags), suffix, flags)

HPDL_INTERPOSE(int, pipe2, (int *ends, int flags)) {
  Call call = HPDL_CALL;
  fetch(ends, 2 * sizeof *ends);
  int result = original()(ends, flags);
  if (call.role != Role::Replicated || result != 0) return result;
  announce(call.name);
  for (int fd : {ends[0], ends[1]}) adopt(fd, AT_FDCWD, nullptr);
  return 0;
}
HPDL_INTERPOSE(int, pipe, (int *ends)) { return pipe2(ends, 0); }

HPDL_INTERPOSE(int, dup, (int fd)) { return copied(HPDL_CALL, fd, original()(fd)); }
HPDL_INTERPOSE(int, dup2, (int fd, int to)) {
  vacate(HPDL_CALL, to);
  return copied(HPDL_CALL, fd, original()(fd, to));
}
HPDL_INTERPOSE(int, dup3, (int fd, int to, int flags)) {
  vacate(HPDL_CALL, to);
  return copied(HPDL_CALL, fd, original()(fd, to, flags));
}

HPDL_INTERPOSE(int, close, (int fd)) {
  Call call = HPDL_CALL;
  if (handled(call, fd)) return closeDescriptor(call, fd);
  if (call.role != Role::Private && descriptor(fd).isRuntimes) {
    errno = EBADF;
    return -1;
  }
  if (descriptor(fd).isRuntimes || descriptor(fd).hasGivenBack) forget(fd);
  return original()(fd);
}

HPDL_INTERPOSE(int, close_range, (unsigned first, unsigned last, int flags)) {
  if (flags != 0 || first > last || HPDL_CALL.role == Role::Private) return original()(first, last, flags);
  closeEach(first, last);
  return 0;
}

HPDL_INTERPOSE(void, closefrom, (int first)) {
  if (HPDL_CALL.role == Role::Private) return original()(first);
  closeEach(std::max(first, 0), UINT_MAX);
}

// Reading and writing

#define HPDL_TRANSFER(name, parameters, arguments, passes, transfer)                                         \
  HPDL_INTERPOSE(ssize_t, name, parameters) {                                                                \
    Call call = HPDL_CALL;                                                                                   \
    if ((call.role == Role::Private && !isWatchedThread()) || (passes)) return original() arguments;         \
    return transfer;                                                                                         \
  }
#define HPDL_PIECES(transfer, offset)                                                                        \
  eachPiece(pieces, count, offset,                                                                           \
            [&](void *buffer, size_t size, off_t at) { return transfer(call, fd, buffer, size, at); })

HPDL_INTERPOSE(ssize_t, read, (int fd, void *to, size_t size)) {
  const Call call = HPDL_CALL;
  if (call.role != Role::Private) return readAny(call, fd, to, size, here);
  return descriptor(fd).hasGivenBack ? takeBack(fd, to, size) : original()(fd, to, size);
}

HPDL_INTERPOSE(ssize_t, write, (int fd, const void *from, size_t size)) {
  const Call call = HPDL_CALL;
  if (fd == STDOUT_FILENO) routed(call, {.kind = PathUse::WriteOutput, .size = size});
  if (fd == STDERR_FILENO) routed(call, {PathUse::WriteErrors});
  if (call.role == Role::Private && !isWatchedThread()) return original()(fd, from, size);
  return writeAny(call, fd, from, size, here);
}

// clang-format off
HPDL_TRANSFER(pread, (int fd, void *to, size_t size, off_t offset), (fd, to, size, offset),
              offset < 0, readAny(call, fd, to, size, offset))
HPDL_TRANSFER(__read_chk, (int fd, void *to, size_t size, size_t room), (fd, to, size, room),
              size > room, readAny(call, fd, to, size, here))
HPDL_TRANSFER(__pread_chk, (int fd, void *to, size_t size, off_t offset, size_t room), (fd, to, size, offset, room),
              size > room || offset < 0, readAny(call, fd, to, size, offset))
HPDL_TRANSFER(readv, (int fd, const iovec *pieces, int count), (fd, pieces, count),
              false, HPDL_PIECES(readAny, here))
HPDL_TRANSFER(preadv, (int fd, const iovec *pieces, int count, off_t offset), (fd, pieces, count, offset),
              offset < 0, HPDL_PIECES(readAny, offset))
HPDL_TRANSFER(pwrite, (int fd, const void *from, size_t size, off_t offset), (fd, from, size, offset),
              offset < 0, writeAny(call, fd, from, size, offset))
HPDL_TRANSFER(writev, (int fd, const iovec *pieces, int count), (fd, pieces, count),
              false, HPDL_PIECES(writeAny, here))
HPDL_TRANSFER(pwritev, (int fd, const iovec *pieces, int count, off_t offset), (fd, pieces, count, offset),
              offset < 0, HPDL_PIECES(writeAny, offset))
// clang-format on

HPDL_INTERPOSE(off_t, lseek, (int fd, off_t offset, int whence)) {
  const Call call = routed(HPDL_CALL, {PathUse::Measure, fd});
  const bool passes = call.role == Role::Private || !handled(call, fd);
  return passes ? original()(fd, offset, whence) : seekIn(call, fd, offset, whence);
}

// Calls that rank 0 makes on its descriptor. The last arguments of a row are what the call fills in.

#define HPDL_ON_FILE(Result, name, parameters, arguments, ...)                                               \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    return onceOnFile(HPDL_CALL, fd, [&] { return original() arguments; }, {__VA_ARGS__});                   \
  }
/// These may overwrite the file from `offset` on.
#define HPDL_WRITES_FILE(Result, name, parameters, arguments, offset, size, ...)                             \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    const Call call = HPDL_CALL;                                                                             \
    announceWrite(call, fd, offset, size);                                                                   \
    return onceOnFile(call, fd, [&] { return original() arguments; }, {__VA_ARGS__});                        \
  }
#define HPDL_CHANGES_STATUS(name, parameters, arguments)                                                     \
  HPDL_INTERPOSE(int, name, parameters) {                                                                    \
    const Call call = routed(HPDL_CALL, {PathUse::Other});                                                   \
    tellWatcher(call, [&](Watcher &told) { told.changingStatus(fd, nullptr, true); });                       \
    return onceOnFile(call, fd, [&] { return original() arguments; });                                       \
  }

HPDL_INTERPOSE(int, fstat, (int fd, struct stat *status)) {
  const Call call = HPDL_CALL;
  tellWatcher(call, [&](Watcher &told) { told.examining(fd, nullptr); });
  return onceOnFile(call, fd, [&] { return original()(fd, status); }, {bytesOf(status)});
}

HPDL_INTERPOSE(int, flock, (int fd, int how)) {
  const Call call = HPDL_CALL;
  const auto lock = [&](int way) { return onceOnFile(call, fd, [&] { return original()(fd, way); }); };
  // The lock that is in the way may be that of the process on whose behalf this is done.
  if (detour != nullptr && lock(how | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    routed(call, {PathUse::Communicate});
  return lock(how);
}

// clang-format off
HPDL_ON_FILE(int, fstatvfs, (int fd, struct statvfs *status), (fd, status), bytesOf(status))
HPDL_ON_FILE(int, fstatfs, (int fd, struct statfs *status), (fd, status), bytesOf(status))
HPDL_WRITES_FILE(int, ftruncate, (int fd, off_t size), (fd, size), size, toTheEnd)
HPDL_WRITES_FILE(int, fallocate, (int fd, int mode, off_t offset, off_t size), (fd, mode, offset, size),
                 offset, (mode & ~FALLOC_FL_KEEP_SIZE) != 0 ? toTheEnd : 0)
HPDL_ON_FILE(int, posix_fallocate, (int fd, off_t offset, off_t size), (fd, offset, size))
HPDL_ON_FILE(int, fsync, (int fd), (fd))
HPDL_ON_FILE(int, fdatasync, (int fd), (fd))
HPDL_ON_FILE(int, lockf, (int fd, int how, off_t size), (fd, how, size))
HPDL_CHANGES_STATUS(fchmod, (int fd, mode_t mode), (fd, mode))
HPDL_CHANGES_STATUS(fchown, (int fd, uid_t user, gid_t group), (fd, user, group))
HPDL_CHANGES_STATUS(futimens, (int fd, const timespec *times), (fd, times))
HPDL_ON_FILE(int, tcsetattr, (int fd, int when, const termios *settings), (fd, when, settings))
HPDL_ON_FILE(int, tcgetattr, (int fd, termios *settings), (fd, settings), bytesOf(settings))
HPDL_WRITES_FILE(ssize_t, sendfile, (int fd, int from, off_t *offset, size_t size), (fd, from, offset, size),
                 here, size, bytesOf(offset))
HPDL_WRITES_FILE(ssize_t, copy_file_range, (int from, off_t *fromAt, int fd, off_t *toAt, size_t size, unsigned flags),
                 (from, fromAt, fd, toAt, size, flags), toAt ? *toAt : here, size, bytesOf(fromAt), bytesOf(toAt))
// clang-format on

// What fstat was called before glibc 2.33.
#define HPDL_OLD_FSTAT(name)                                                                                 \
  HPDL_INTERPOSE_VERSIONED(int, name, (int, int fd, struct stat *status)) {                                  \
    const auto make = [&] {                                                                                  \
      return static_cast<int>(platform::systemCall(SYS_fstat, fd, reinterpret_cast<long>(status)));          \
    };                                                                                                       \
    return onceOnFile(HPDL_CALL, fd, make, {bytesOf(status)});                                               \
  }
HPDL_OLD_FSTAT(__fxstat)
HPDL_OLD_FSTAT(__fxstat64)

HPDL_INTERPOSE(int, isatty, (int fd)) {
  if (const Identity *other =
          fd >= 0 && fd <= STDERR_FILENO && HPDL_IS_DETOURED ? detour->identityFor(HPDL_CALL) : nullptr) {
    if (!other->isTerminal[fd]) errno = ENOTTY;
    return other->isTerminal[fd];
  }
  return onceFor(HPDL_CALL, fd, [&] {
    const std::optional<bool> answer = terminalBehindLauncher(fd);
    if (answer == false) errno = ENOTTY;
    return answer ? static_cast<int>(*answer) : original()(fd);
  });
}

HPDL_INTERPOSE(int, fcntl, (int fd, int command, ...)) {
  HPDL_OPTIONAL(void *, argument, command);
  auto make = [&] { return original()(fd, command, argument); };
  switch (command) {
  case F_DUPFD:
  case F_DUPFD_CLOEXEC: return copied(HPDL_CALL, fd, make());
  case F_GETLK:
  case F_OFD_GETLK: return onceFor(HPDL_CALL, fd, make, {bytesAt(argument, sizeof(struct flock))});
  default: return onceFor(HPDL_CALL, fd, make);
  }
}

HPDL_INTERPOSE(int, ioctl, (int fd, unsigned long request, ...)) {
  HPDL_OPTIONAL(void *, argument, request);
  std::size_t filled = _IOC_DIR(request) & _IOC_READ ? _IOC_SIZE(request) : 0;
  if (request == FIONREAD) filled = sizeof(int);
  if (request == TIOCGWINSZ) filled = sizeof(winsize);
  return onceFor(HPDL_CALL, fd, [&] { return original()(fd, request, argument); },
                 {bytesAt(argument, filled)});
}

HPDL_INTERPOSE(int, poll, (pollfd * watched, nfds_t count, int timeout)) {
  if (context() == Context::Replicated) fetch(watched, count * sizeof *watched);
  Call call = HPDL_CALL;
  std::span entries(watched, count);
  if (call.role != Role::Replicated ||
      std::ranges::none_of(entries, [&](const pollfd &entry) { return handled(call, entry.fd); }))
    return original()(watched, count, timeout);
  int ready = once(call, [&] { return original()(watched, count, timeout); }, {}, count);
  for (pollfd &entry : entries) share(bytesOf(&entry.revents));
  return ready;
}

HPDL_INTERPOSE(int, select,
               (int count, fd_set *reading, fd_set *writing, fd_set *failing, timeval *timeout)) {
  Call call = HPDL_CALL;
  auto make = [&] { return original()(count, reading, writing, failing, timeout); };
  if (call.role != Role::Replicated ||
      !(anyHandled(call, count, reading) || anyHandled(call, count, writing)))
    return make();
  int ready = once(call, make, {bytesOf(timeout)});
  for (fd_set *set : {reading, writing, failing})
    for (auto [id, fd] : knownDescriptors()) {
      bool usable = set && fd < std::min(count, FD_SETSIZE), isSet = usable && FD_ISSET(fd, set);
      share(bytesOf(&isSet));
      if (usable && !isSet) FD_CLR(fd, set);
    }
  return ready;
}

HPDL_ALIAS(open64, open);
HPDL_ALIAS(openat64, openat);
HPDL_ALIAS(__open64_2, __open_2);
HPDL_ALIAS(__openat64_2, __openat_2);
HPDL_ALIAS(creat64, creat);
HPDL_ALIAS(pread64, pread);
HPDL_ALIAS(__pread64_chk, __pread_chk);
HPDL_ALIAS(preadv64, preadv);
HPDL_ALIAS(pwrite64, pwrite);
HPDL_ALIAS(pwritev64, pwritev);
HPDL_ALIAS(lseek64, lseek);
HPDL_ALIAS(fstat64, fstat);
HPDL_ALIAS(fstatvfs64, fstatvfs);
HPDL_ALIAS(ftruncate64, ftruncate);
HPDL_ALIAS(fallocate64, fallocate);
HPDL_ALIAS(posix_fallocate64, posix_fallocate);
HPDL_ALIAS(lockf64, lockf);
HPDL_ALIAS(sendfile64, sendfile);
HPDL_ALIAS(fcntl64, fcntl);
HPDL_ALIAS(fstatfs64, fstatfs);

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
