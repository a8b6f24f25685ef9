// The covered calls that name this process or start another. Replicated code has one set of children: rank
// 0's.
#include "base/Hooks.h"
#include "io/Descriptors.h"
#include "io/Ordering.h"
#include "io/Setup.h"
#include "io/Stdio.h"
#include "platform/StreamTables.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace hpdl::io {
namespace {

pid_t sharedId = 0, ownId = 0;

/// While it lives, what child processes write to a descriptor is kept, to go into the journal afterwards.
class Capture {
public:
  explicit Capture(int fd)
      : fd_(fd), saved_(fcntl(fd, F_DUPFD_CLOEXEC, 3)), kept_(memfd_create("hpdl", MFD_CLOEXEC)) {
    dup2(kept_, fd_);
  }
  Capture(const Capture &) = delete;
  Capture &operator=(const Capture &) = delete;

  std::string end() const {
    dup2(saved_, fd_);
    std::string bytes(std::max<off_t>(lseek(kept_, 0, SEEK_END), 0), '\0');
    bytes.resize(std::max<ssize_t>(pread(kept_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

  ~Capture() {
    close(saved_);
    close(kept_);
  }

private:
  int fd_, saved_, kept_;
};

void fetchAll(char *const *texts) {
  for (; texts && *texts; texts++) fetch(*texts);
}

} // namespace

void shareProcessId() {
  sharedId = ownId = getpid();
  share(bytesOf(&sharedId));
}

HPDL_INTERPOSE(pid_t, getpid, ()) {
  // MPI's threads need the real one.
  return HPDL_CALL.role == Role::Private || context() == Context::OtherThread ? original()() : sharedId;
}

HPDL_INTERPOSE(int, kill, (pid_t target, int number)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Private && target == sharedId) return original()(ownId, number);
  return once(call, [&] { return original()(target, number); });
}

HPDL_INTERPOSE(int, system, (const char *command)) {
  Call call = HPDL_CALL;
  if (call.role == Role::Thread && !isRoot()) return 0;
  if (call.role != Role::Apart || !inConstruct() || journal().isLive()) {
    fetch(command);
    return once(call, [&] { return original()(command); });
  }
  ContextScope scope(Context::Runtime);
  std::scoped_lock lock(journal().mutex());
  Capture output(STDOUT_FILENO), errors(STDERR_FILENO);
  int status = original()(command);
  KeepErrno error;
  std::string printed = output.end(), complained = errors.end();
  writeInOrder(STDOUT_FILENO, printed, here);
  writeInOrder(STDERR_FILENO, complained, here);
  return status;
}

HPDL_INTERPOSE(FILE *, popen, (const char *command, const char *mode)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated) return original()(command, mode);
  fetch(command);
  fetch(mode);
  FILE *stream = nullptr;
  if (!once(call, [&] { return (stream = original()(command, mode)) != nullptr; })) return nullptr;
  KeepErrno error;
  ContextScope scope(Context::Runtime);
  if (!isRoot()) stream = std::fopen("/dev/null", mode);
  adopt(stream ? fileno(stream) : -1, AT_FDCWD, nullptr);
  redirectTableOf(stream);
  return stream;
}

HPDL_INTERPOSE(int, pclose, (FILE * stream)) {
  Call call = HPDL_CALL;
  int fd = platform::descriptorOf(stream);
  if (!handled(call, fd)) return original()(stream);
  std::fflush(stream);
  ContextScope scope(Context::Runtime);
  if (call.role == Role::Apart && inConstruct()) closeInOrder(fd);
  forget(fd);
  if (isRoot()) return once(call, [&] { return original()(stream); });
  std::fclose(stream);
  return once(call, [] { return 0; });
}

HPDL_INTERPOSE(pid_t, fork, ()) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated) return original()();
  // The child has no other ranks to ask.
  hooks::makeAllCurrent();
  pid_t child = isRoot() ? original()() : -1;
  if (child == 0) return 0;
  return once(call, [&] { return child; });
}
HPDL_ALIAS(vfork, fork);

#define HPDL_SPAWN(name)                                                                                     \
  HPDL_INTERPOSE(int, name,                                                                                  \
                 (pid_t * child, const char *path, const void *actions, const void *attributes,              \
                  char *const *arguments, char *const *environment)) {                                       \
    fetch(path);                                                                                             \
    fetchAll(arguments);                                                                                     \
    fetchAll(environment);                                                                                   \
    auto spawn = [&] { return original()(child, path, actions, attributes, arguments, environment); };       \
    return once(HPDL_CALL, spawn, {bytesOf(child)});                                                         \
  }
HPDL_SPAWN(posix_spawn)
HPDL_SPAWN(posix_spawnp)

// clang-format off
HPDL_ONCE(pid_t, wait, (int *status), (status), bytesOf(status))
HPDL_ONCE(pid_t, waitpid, (pid_t child, int *status, int flags), (child, status, flags), bytesOf(status))
HPDL_ONCE(pid_t, wait4, (pid_t child, int *status, int flags, rusage *used), (child, status, flags, used),
          bytesOf(status), bytesOf(used))
HPDL_ONCE(pid_t, getppid, (), ())
HPDL_ONCE(int, gethostname, (char *to, size_t size), (to, size), bytesAt(to, size))
HPDL_ONCE(int, __gethostname_chk, (char *to, size_t size, size_t room), (to, size, room), bytesAt(to, size))
HPDL_ONCE(int, uname, (utsname *to), (to), bytesOf(to))
// clang-format on

} // namespace hpdl::io
