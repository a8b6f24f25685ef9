// The covered calls that take a path.
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/Places.h"
#include "io/Relay.h"
#include "io/Rollback.h"
#include "io/TemporaryNames.h"
#include "io/TouchedFiles.h"
#include "io/Watcher.h"
#include "platform/Machine.h"

#include <climits>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <memory>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

namespace hpdl::io {
namespace {

/// For a call that writes a name to `buffer` and returns it, or returns null.
template <class Make> char *onceNaming(Call call, char *buffer, std::size_t size, Make make) {
  return once(call, [&] { return make() != nullptr; }, {bytesAt(buffer, size)}) ? buffer : nullptr;
}

/// Comes before a call that only looks. It may change the path.
void announceLook(Call call, bool (Watcher::*look)(int, const char *), int at, const char *&path) {
  fetch(path);
  tellWatcher(call, [&](Watcher &told) {
    // No file has this name.
    if (!(told.*look)(at, path)) path = "/proc/0";
  });
  correctProcessIn(path);
}

/// `path` is the variable that `make` uses.
template <class Make>
auto query(Call call, int at, const char *&path, std::initializer_list<Bytes> outputs, Make make) {
  routed(call, {outputs.size() > 0 ? PathUse::Status : PathUse::Test, at, &path});
  // Whether a file exists is the same in a second run.
  if (call.role == Role::Apart && outputs.size() > 0) touched::noteLookup();
  announceLook(call, &Watcher::examining, at, path);
  return once(call, make, outputs);
}

/// Comes first in a call that lists a folder.
Call listing(Call call, const char *&path) {
  routed(call, {PathUse::List, AT_FDCWD, &path});
  announceLook(call, &Watcher::listing, AT_FDCWD, path);
  return call;
}

template <class Make> int makeFolder(Call call, int at, const char *&path, Make make) {
  routed(call, {PathUse::MakeFolder, at, &path});
  if (call.role == Role::Apart && !touched::allowOpening(at, path, O_CREAT | O_EXCL)) return -1;
  fetch(path);
  bool isNeeded = true;
  tellWatcher(call, [&](Watcher &told) { isNeeded = told.makingFolder(at, path); });
  return once(call, [&] { return isNeeded ? make() : 0; });
}

template <class Make> char *nameTemporary(Call call, char *buffer, std::size_t size, Make make) {
  char *name = onceNaming(call, buffer, size, make);
  if (name) tellWatcher(call, [&](Watcher &told) { told.haveLearnt("a temporary name", name); });
  return name;
}

PathUse removal(int at, const char *&path, int flags = 0) { return {PathUse::Remove, at, &path, flags}; }

PathUse renaming(int fromAt, const char *&from, int toAt, const char *&to, unsigned flags = 0) {
  return {fromAt == toAt && flags == 0 ? PathUse::Rename : PathUse::Other, fromAt, &from, 0, &to};
}

/// The folder of the calls that have no such parameter.
constexpr int at = AT_FDCWD;

/// The latest entry of each open folder, on every rank.
std::map<DIR *, dirent> entries;

} // namespace

Places placesInFolders() {
  Places places;
  for (const auto &[folder, entry] : entries) places[folder] = entry.d_off;
  return places;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

// Rank 0 makes these for all. The last argument of a change is what the watcher is told, and those of a query
// are what it fills in.
#define HPDL_CHANGE(name, parameters, arguments, ...)                                                        \
  HPDL_CHANGE_AS(name, parameters, arguments, {PathUse::Other}, __VA_ARGS__)
#define HPDL_CHANGE_AS(name, parameters, arguments, use, ...)                                                \
  HPDL_INTERPOSE(int, name, parameters) {                                                                    \
    const Call call = routed(HPDL_CALL, use);                                                                \
    if (call.role == Role::Apart && !rollback::allowIrreversible()) return -1;                               \
    fetchArguments arguments;                                                                                \
    __VA_OPT__(tellWatcher(call, [&](Watcher &told) { told.__VA_ARGS__; });)                                 \
    return once(call, [&] { return original() arguments; });                                                 \
  }
#define HPDL_QUERY(Result, name, parameters, arguments, ...)                                                 \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    return query(HPDL_CALL, at, path, {__VA_ARGS__}, [&] { return original() arguments; });                  \
  }

using Path = const char *;

static bool follows(int flags) { return (flags & AT_SYMLINK_NOFOLLOW) == 0; }

// clang-format off
HPDL_CHANGE(mkfifo, (Path path, mode_t mode), (path, mode), making(AT_FDCWD, path))
HPDL_CHANGE(mkfifoat, (int at, Path path, mode_t mode), (at, path, mode), making(at, path))
HPDL_CHANGE(mknod, (Path path, mode_t mode, dev_t device), (path, mode, device), making(at, path))
HPDL_CHANGE_AS(rmdir, (Path path), (path), removal(at, path, AT_REMOVEDIR), removing(at, path))
HPDL_CHANGE_AS(remove, (Path path), (path), removal(at, path), removing(at, path))
HPDL_CHANGE_AS(unlink, (Path path), (path), removal(at, path), removing(at, path))
HPDL_CHANGE_AS(unlinkat, (int at, Path path, int flags), (at, path, flags), removal(at, path, flags),
               removing(at, path))
HPDL_CHANGE_AS(rename, (Path from, Path to), (from, to), renaming(at, from, at, to), renaming(at, from, at, to))
HPDL_CHANGE_AS(renameat, (int fromAt, Path from, int toAt, Path to), (fromAt, from, toAt, to),
               renaming(fromAt, from, toAt, to), renaming(fromAt, from, toAt, to))
HPDL_CHANGE_AS(renameat2, (int fromAt, Path from, int toAt, Path to, unsigned flags), (fromAt, from, toAt, to, flags),
               renaming(fromAt, from, toAt, to, flags), renaming(fromAt, from, toAt, to))
HPDL_CHANGE(link, (Path from, Path to), (from, to), making(at, to))
HPDL_CHANGE(linkat, (int fromAt, Path from, int toAt, Path to, int flags), (fromAt, from, toAt, to, flags),
            making(toAt, to))
HPDL_CHANGE(symlink, (Path target, Path path), (target, path), making(at, path))
HPDL_CHANGE(symlinkat, (Path target, int at, Path path), (target, at, path), making(at, path))
HPDL_CHANGE(truncate, (Path path, off_t size), (path, size), truncating(path))
HPDL_CHANGE(chmod, (Path path, mode_t mode), (path, mode), changingStatus(at, path, true))
HPDL_CHANGE(fchmodat, (int at, Path path, mode_t mode, int flags), (at, path, mode, flags),
            changingStatus(at, path, follows(flags)))
HPDL_CHANGE(chown, (Path path, uid_t user, gid_t group), (path, user, group), changingStatus(at, path, true))
HPDL_CHANGE(lchown, (Path path, uid_t user, gid_t group), (path, user, group), changingStatus(at, path, false))
HPDL_CHANGE(fchownat, (int at, Path path, uid_t user, gid_t group, int flags), (at, path, user, group, flags),
            changingStatus(at, path, follows(flags)))
HPDL_CHANGE(utime, (Path path, const utimbuf *times), (path, times), changingStatus(at, path, true))
HPDL_CHANGE(utimes, (Path path, const timeval *times), (path, times), changingStatus(at, path, true))
HPDL_CHANGE(utimensat, (int at, Path path, const timespec *times, int flags), (at, path, times, flags),
            changingStatus(at, path, follows(flags)))

HPDL_QUERY(int, access, (Path path, int how), (path, how))
HPDL_QUERY(int, euidaccess, (Path path, int how), (path, how))
HPDL_QUERY(int, faccessat, (int at, Path path, int how, int flags), (at, path, how, flags))
HPDL_QUERY(int, stat, (Path path, struct stat *status), (path, status), bytesOf(status))
HPDL_QUERY(int, lstat, (Path path, struct stat *status), (path, status), bytesOf(status))
HPDL_QUERY(int, fstatat, (int at, Path path, struct stat *status, int flags), (at, path, status, flags),
           bytesOf(status))
HPDL_QUERY(int, statx, (int at, Path path, int flags, unsigned mask, struct statx *status),
           (at, path, flags, mask, status), bytesOf(status))
HPDL_QUERY(int, statvfs, (Path path, struct statvfs *status), (path, status), bytesOf(status))
HPDL_QUERY(int, statfs, (Path path, struct statfs *status), (path, status), bytesOf(status))
HPDL_QUERY(ssize_t, readlink, (Path path, char *to, size_t size), (path, to, size), bytesAt(to, size))
HPDL_QUERY(ssize_t, readlinkat, (int at, Path path, char *to, size_t size), (at, path, to, size), bytesAt(to, size))
HPDL_QUERY(ssize_t, __readlink_chk, (Path path, char *to, size_t size, size_t room), (path, to, size, room),
           bytesAt(to, size))
// clang-format on

HPDL_INTERPOSE(int, glob, (Path pattern, int flags, void *onError, glob_t *found)) {
  const Call call = HPDL_CALL;
  fetch(pattern);
  if (!isHeard(call) || (flags & GLOB_ALTDIRFUNC) != 0)
    return together(call, [&] { return original()(pattern, flags, onError, found); });
  found->gl_opendir = [](Path path) -> void * { return opendir(path); };
  found->gl_readdir = [](void *folder) { return readdir(static_cast<DIR *>(folder)); };
  found->gl_closedir = [](void *folder) { closedir(static_cast<DIR *>(folder)); };
  found->gl_stat = stat;
  found->gl_lstat = lstat;
  const int result = original()(pattern, flags | GLOB_ALTDIRFUNC, onError, found);
  found->gl_flags &= ~GLOB_ALTDIRFUNC;
  return result;
}

HPDL_INTERPOSE(int, scandir, (Path path, dirent ***found, void *keep, void *compare)) {
  return together(listing(HPDL_CALL, path), [&] { return original()(path, found, keep, compare); });
}

HPDL_INTERPOSE(int, mkdir, (Path path, mode_t mode)) {
  return makeFolder(HPDL_CALL, AT_FDCWD, path, [&] { return original()(path, mode); });
}

HPDL_INTERPOSE(int, mkdirat, (int at, Path path, mode_t mode)) {
  return makeFolder(HPDL_CALL, at, path, [&] { return original()(at, path, mode); });
}

HPDL_INTERPOSE(char *, mktemp, (char *pattern)) {
  return nameTemporary(HPDL_CALL, pattern, std::strlen(pattern), [&] { return original()(pattern); });
}

HPDL_INTERPOSE(char *, mkdtemp, (char *pattern)) {
  const Call call = HPDL_CALL;
  if (isHeard(call))
    return makeTemporary(pattern, 0, [&] { return mkdir(pattern, 0700); }) == 0 ? pattern : nullptr;
  return nameTemporary(call, pattern, std::strlen(pattern), [&] { return original()(pattern); });
}

HPDL_INTERPOSE(char *, tmpnam, (char *buffer)) {
  static char own[L_tmpnam];
  if (!buffer) buffer = own;
  return nameTemporary(HPDL_CALL, buffer, L_tmpnam, [&] { return original()(buffer); });
}

HPDL_INTERPOSE(char *, tmpnam_r, (char *buffer)) {
  return buffer ? interposed_tmpnam::replacement(buffer) : nullptr;
}

HPDL_INTERPOSE(char *, tempnam, (Path folder, const char *prefix)) {
  const Call call = HPDL_CALL;
  if (call.role != Role::Replicated) return original()(folder, prefix);
  fetchArguments(folder, prefix);
  char found[PATH_MAX] = "";
  const auto make = [&] {
    const std::unique_ptr<char, void (*)(void *)> name(original()(folder, prefix), std::free);
    return name ? std::strncpy(found, name.get(), sizeof found - 1) : nullptr;
  };
  return nameTemporary(call, found, sizeof found, make) ? strdup(found) : nullptr;
}

HPDL_INTERPOSE(char *, realpath, (Path path, char *buffer)) {
  Call call = routed(HPDL_CALL, {PathUse::Resolve, at, &path});
  announceLook(call, &Watcher::examining, at, path);
  if (call.role != Role::Replicated) return original()(path, buffer);
  char found[PATH_MAX] = "";
  if (!onceNaming(call, found, sizeof found, [&] { return original()(path, found); })) return nullptr;
  return buffer ? static_cast<char *>(std::memcpy(buffer, found, std::strlen(found) + 1)) : strdup(found);
}
HPDL_INTERPOSE(char *, __realpath_chk, (Path path, char *buffer, size_t room)) {
  return room < PATH_MAX ? original()(path, buffer, room) : interposed_realpath::replacement(path, buffer);
}

HPDL_INTERPOSE(DIR *, opendir, (Path path)) {
  Call call = listing(HPDL_CALL, path);
  if (call.role != Role::Replicated) return original()(path);
  DIR *folder = nullptr;
  if (!once(call, [&] { return (folder = original()(path)) != nullptr; })) return nullptr;
  KeepErrno error;
  const ContextScope scope(Context::Runtime);
  // Rank 0 reads the entries, so any folder will do for a rank that cannot open this one.
  if (!folder) folder = original()(path);
  if (!folder) folder = original()("/");
  entries[folder] = {};
  return folder;
}

HPDL_INTERPOSE(DIR *, fdopendir, (int fd)) {
  Call call = HPDL_CALL;
  tellWatcher(call, [&](Watcher &told) { told.listing(fd, "."); });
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
  if (call.role != Role::Private) awaitTurn(Relay::Act::Look);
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

// What stat and its relatives were called before glibc 2.33. Later versions keep them only for old binaries.
#define HPDL_OLD_STAT(name, parameters, at, flags)                                                           \
  HPDL_INTERPOSE_VERSIONED(int, name, parameters) {                                                          \
    return query(HPDL_CALL, at, path, {bytesOf(status)}, [&] {                                               \
      return static_cast<int>(platform::systemCall(SYS_newfstatat, at, reinterpret_cast<long>(path),         \
                                                   reinterpret_cast<long>(status), flags));                  \
    });                                                                                                      \
  }
HPDL_OLD_STAT(__xstat, (int, Path path, struct stat *status), AT_FDCWD, 0)
HPDL_OLD_STAT(__xstat64, (int, Path path, struct stat *status), AT_FDCWD, 0)
HPDL_OLD_STAT(__lxstat, (int, Path path, struct stat *status), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
HPDL_OLD_STAT(__lxstat64, (int, Path path, struct stat *status), AT_FDCWD, AT_SYMLINK_NOFOLLOW)

/// Its version is another than the oldest.
HPDL_INTERPOSE(int, __fxstatat, (int, int at, Path path, struct stat *status, int flags)) {
  return query(HPDL_CALL, at, path, {bytesOf(status)}, [&] {
    return static_cast<int>(platform::systemCall(SYS_newfstatat, at, reinterpret_cast<long>(path),
                                                 reinterpret_cast<long>(status), flags));
  });
}
HPDL_ALIAS(__fxstatat64, __fxstatat);

HPDL_ALIAS(truncate64, truncate);
HPDL_ALIAS(eaccess, euidaccess);
HPDL_ALIAS(stat64, stat);
HPDL_ALIAS(lstat64, lstat);
HPDL_ALIAS(fstatat64, fstatat);
HPDL_ALIAS(statvfs64, statvfs);
HPDL_ALIAS(statfs64, statfs);
HPDL_ALIAS(glob64, glob);
HPDL_ALIAS(scandir64, scandir);
HPDL_ALIAS(readdir64, readdir);

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
