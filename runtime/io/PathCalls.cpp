// The covered calls that take a path.
#include "io/Descriptors.h"
#include "io/HiddenState.h"

#include <climits>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

namespace hpdl::io {
namespace {

/// For a call that writes a name to `buffer` and returns it, or returns null.
template <class Make> char *onceNaming(Call call, char *buffer, std::size_t size, Make make) {
  return once(call, [&] { return make() != nullptr; }, {bytesAt(buffer, size)}) ? buffer : nullptr;
}

/// The latest entry of each open folder, on every rank.
std::map<DIR *, dirent> entries;

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

// Rank 0 makes these changes for all. Threads cannot ask how it went, so on other ranks they succeed.
#define HPDL_CHANGE(name, parameters, arguments)                                                             \
  HPDL_INTERPOSE(int, name, parameters) {                                                                    \
    Call call = HPDL_CALL;                                                                                   \
    if (call.role == Role::Thread && !isRoot()) return 0;                                                    \
    fetchArguments arguments;                                                                                \
    return once(call, [&] { return original() arguments; });                                                 \
  }

// Every rank makes these itself, at the same moment.
#define HPDL_TOGETHER(name, parameters, arguments)                                                           \
  HPDL_INTERPOSE(int, name, parameters) {                                                                    \
    fetchArguments arguments;                                                                                \
    return together(HPDL_CALL, [&] { return original() arguments; });                                        \
  }

using Path = const char *;

// clang-format off
HPDL_CHANGE(mkdir, (Path path, mode_t mode), (path, mode))
HPDL_CHANGE(mkdirat, (int at, Path path, mode_t mode), (at, path, mode))
HPDL_CHANGE(mkfifo, (Path path, mode_t mode), (path, mode))
HPDL_CHANGE(rmdir, (Path path), (path))
HPDL_CHANGE(remove, (Path path), (path))
HPDL_CHANGE(unlink, (Path path), (path))
HPDL_CHANGE(unlinkat, (int at, Path path, int flags), (at, path, flags))
HPDL_CHANGE(rename, (Path from, Path to), (from, to))
HPDL_CHANGE(renameat, (int fromAt, Path from, int toAt, Path to), (fromAt, from, toAt, to))
HPDL_CHANGE(renameat2, (int fromAt, Path from, int toAt, Path to, unsigned flags), (fromAt, from, toAt, to, flags))
HPDL_CHANGE(link, (Path from, Path to), (from, to))
HPDL_CHANGE(linkat, (int fromAt, Path from, int toAt, Path to, int flags), (fromAt, from, toAt, to, flags))
HPDL_CHANGE(symlink, (Path target, Path path), (target, path))
HPDL_CHANGE(symlinkat, (Path target, int at, Path path), (target, at, path))
HPDL_CHANGE(truncate, (Path path, off_t size), (path, size))
HPDL_CHANGE(chmod, (Path path, mode_t mode), (path, mode))
HPDL_CHANGE(fchmodat, (int at, Path path, mode_t mode, int flags), (at, path, mode, flags))
HPDL_CHANGE(chown, (Path path, uid_t user, gid_t group), (path, user, group))
HPDL_CHANGE(lchown, (Path path, uid_t user, gid_t group), (path, user, group))
HPDL_CHANGE(fchownat, (int at, Path path, uid_t user, gid_t group, int flags), (at, path, user, group, flags))
HPDL_CHANGE(utime, (Path path, const utimbuf *times), (path, times))
HPDL_CHANGE(utimes, (Path path, const timeval *times), (path, times))
HPDL_CHANGE(utimensat, (int at, Path path, const timespec *times, int flags), (at, path, times, flags))

HPDL_ONCE(int, access, (Path path, int how), (path, how))
HPDL_ONCE(int, euidaccess, (Path path, int how), (path, how))
HPDL_ONCE(int, faccessat, (int at, Path path, int how, int flags), (at, path, how, flags))
HPDL_ONCE(int, stat, (Path path, struct stat *status), (path, status), bytesOf(status))
HPDL_ONCE(int, lstat, (Path path, struct stat *status), (path, status), bytesOf(status))
HPDL_ONCE(int, fstatat, (int at, Path path, struct stat *status, int flags), (at, path, status, flags),
           bytesOf(status))
HPDL_ONCE(int, statx, (int at, Path path, int flags, unsigned mask, struct statx *status),
           (at, path, flags, mask, status), bytesOf(status))
HPDL_ONCE(int, statvfs, (Path path, struct statvfs *status), (path, status), bytesOf(status))
HPDL_ONCE(ssize_t, readlink, (Path path, char *to, size_t size), (path, to, size), bytesAt(to, size))
HPDL_ONCE(ssize_t, readlinkat, (int at, Path path, char *to, size_t size), (at, path, to, size), bytesAt(to, size))
HPDL_ONCE(ssize_t, __readlink_chk, (Path path, char *to, size_t size, size_t room), (path, to, size, room),
           bytesAt(to, size))

HPDL_TOGETHER(glob, (Path pattern, int flags, void *onError, glob_t *found), (pattern, flags, onError, found))
HPDL_TOGETHER(scandir, (Path path, dirent ***found, void *keep, void *compare), (path, found, keep, compare))
// clang-format on

HPDL_INTERPOSE(int, chdir, (Path path)) {
  Call call = HPDL_CALL;
  fetch(path);
  if (call.role == Role::Apart) noteNewFolder();
  return together(call, [&] { return original()(path); });
}

HPDL_INTERPOSE(char *, mkdtemp, (char *pattern)) {
  return onceNaming(HPDL_CALL, pattern, std::strlen(pattern), [&] { return original()(pattern); });
}

HPDL_INTERPOSE(char *, tmpnam, (char *buffer)) {
  static char own[L_tmpnam];
  if (!buffer) buffer = own;
  return onceNaming(HPDL_CALL, buffer, L_tmpnam, [&] { return original()(buffer); });
}

HPDL_INTERPOSE(char *, realpath, (Path path, char *buffer)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated) return original()(path, buffer);
  fetch(path);
  char found[PATH_MAX] = "";
  if (!onceNaming(call, found, sizeof found, [&] { return original()(path, found); })) return nullptr;
  return buffer ? static_cast<char *>(std::memcpy(buffer, found, std::strlen(found) + 1)) : strdup(found);
}
HPDL_INTERPOSE(char *, __realpath_chk, (Path path, char *buffer, size_t room)) {
  return room < PATH_MAX ? original()(path, buffer, room) : interposed_realpath::replacement(path, buffer);
}

HPDL_INTERPOSE(DIR *, opendir, (Path path)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated) return original()(path);
  fetch(path);
  DIR *folder = nullptr;
  if (!once(call, [&] { return (folder = original()(path)) != nullptr; })) return nullptr;
  KeepErrno error;
  // Rank 0 reads the entries, so any folder will do for a rank that cannot open this one.
  if (!folder) folder = original()(path);
  if (!folder) folder = original()("/");
  entries[folder] = {};
  return folder;
}

HPDL_INTERPOSE(DIR *, fdopendir, (int fd)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated || !handled(call, fd)) return original()(fd);
  ContextScope scope(Context::Runtime);
  DIR *folder = nullptr;
  if (!once(call, [&] { return (folder = original()(fd)) != nullptr; })) return nullptr;
  if (!descriptor(fd).real) {
    int any = open("/", O_RDONLY | O_CLOEXEC);
    dup2(any, fd);
    close(any);
  }
  if (!folder) folder = original()(fd);
  entries[folder] = {};
  return folder;
}

HPDL_INTERPOSE(dirent *, readdir, (DIR * folder)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated || !entries.contains(folder)) return original()(folder);
  dirent &entry = entries[folder];
  auto next = [&] {
    const dirent *found = original()(folder);
    if (found) std::memcpy(&entry, found, std::min<std::size_t>(found->d_reclen, sizeof entry));
    return found != nullptr;
  };
  return once(call, next, {bytesOf(&entry)}) ? &entry : nullptr;
}

HPDL_INTERPOSE(int, closedir, (DIR * folder)) {
  if (HPDL_CALL.role == Role::Replicated && entries.erase(folder)) forget(dirfd(folder));
  return original()(folder);
}

HPDL_ALIAS(truncate64, truncate);
HPDL_ALIAS(eaccess, euidaccess);
HPDL_ALIAS(stat64, stat);
HPDL_ALIAS(lstat64, lstat);
HPDL_ALIAS(fstatat64, fstatat);
HPDL_ALIAS(statvfs64, statvfs);
HPDL_ALIAS(glob64, glob);
HPDL_ALIAS(scandir64, scandir);
HPDL_ALIAS(readdir64, readdir);

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
