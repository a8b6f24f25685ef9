// The covered calls that name this process or start another. Replicated code has one set of children: rank
// 0's.
#include "base/Hooks.h"
#include "io/Children.h"
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/Ordering.h"
#include "io/ProcessId.h"
#include "io/Rollback.h"
#include "io/Setup.h"
#include "io/Signals.h"
#include "io/Stdio.h"
#include "io/Watcher.h"
#include "platform/StreamTables.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace hpdl::io {
namespace {

pid_t sharedId = 0, ownId = 0;
/// That of the run whose save this one resumes, or 0.
pid_t earlierId = 0;

/// For a call that waits for a child, which may have printed or sent a signal.
template <class Result> Result afterChild(Call call, Result result) {
  if (call.role == Role::Apart && inConstruct()) collectChildOutput();
  deliverSignals();
  return result;
}

/// Comes first in a call that starts a process, and does not wait for it.
Call starting(Call call, const char *command = nullptr, bool isShell = false) {
  routed(call, {PathUse::StartProgram});
  fetch(command);
  tellWatcher(call, [&](Watcher &told) {
    const std::string name = call.name + (command && !isShell ? std::string(" ") + command : "");
    told.startingProgram(name.c_str(), isShell ? command : nullptr, false);
  });
  return call;
}

template <class Make> auto startChild(Call call, decltype(std::declval<Make>()()) failure, Make make) {
  if (call.role == Role::Apart && !rollback::allowIrreversible()) return failure;
  const ChildOutputScope scope(call);
  return make();
}

void fetchAll(char *const *texts) {
  for (; texts && *texts; texts++) fetch(*texts);
}

} // namespace

void shareProcessId() {
  sharedId = ownId = getpid();
  share(bytesOf(&sharedId));
}

void showProcessId(pid_t id) { earlierId = id != sharedId ? id : 0; }

pid_t trueId(Call call, pid_t id) {
  return call.role != Role::Private && id != 0 && (id == sharedId || id == earlierId) ? ownId : id;
}

void correctProcessIn(const char *&path) {
  if (earlierId == 0 || path == nullptr || (role() == Role::Private && !isWatchedThread())) return;
  constexpr std::string_view folder = "/proc/";
  char *rest = nullptr;
  if (!std::string_view(path).starts_with(folder) ||
      std::strtol(path + folder.size(), &rest, 10) != earlierId)
    return;
  static thread_local char corrected[256];
  if (std::snprintf(corrected, sizeof corrected, "/proc/self%s", rest) < std::ssize(corrected))
    path = corrected;
}

#define HPDL_OTHERS_IDENTITY (HPDL_IS_DETOURED ? detour->identityFor(HPDL_CALL) : nullptr)

HPDL_INTERPOSE(pid_t, getpid, ()) {
  if (const Identity *other = HPDL_OTHERS_IDENTITY) return other->process;
  // MPI's threads need the real one.
  if (HPDL_CALL.role == Role::Private || context() == Context::OtherThread) return original()();
  return earlierId != 0 ? earlierId : sharedId;
}

HPDL_INTERPOSE(pid_t, getppid, ()) {
  const Identity *other = HPDL_OTHERS_IDENTITY;
  return other ? other->parent : onceReplayed(HPDL_CALL, original());
}

HPDL_INTERPOSE(int, uname, (utsname * to)) {
  const Identity *other = HPDL_OTHERS_IDENTITY;
  if (!other || !to) return onceReplayed(HPDL_CALL, [&] { return original()(to); }, {bytesOf(to)});
  *to = other->host;
  return 0;
}

HPDL_INTERPOSE(int, gethostname, (char *to, size_t size)) {
  const Identity *other = HPDL_OTHERS_IDENTITY;
  if (!other) return onceReplayed(HPDL_CALL, [&] { return original()(to, size); }, {bytesAt(to, size)});
  const std::size_t needed = std::strlen(other->host.nodename) + 1;
  std::memcpy(to, other->host.nodename, std::min(size, needed));
  if (size < needed) errno = ENAMETOOLONG;
  return size < needed ? -1 : 0;
}

HPDL_INTERPOSE(int, __gethostname_chk, (char *to, size_t size, size_t room)) {
  return size > room ? original()(to, size, room) : interposed_gethostname::replacement(to, size);
}

HPDL_INTERPOSE(char *, getenv, (const char *name)) {
  char *value = original()(name);
  if (HPDL_IS_DETOURED) routed(HPDL_CALL, {PathUse::Variable, AT_FDCWD, &name});
  if (watcher != nullptr)
    tellWatcher(HPDL_CALL, [&](Watcher &told) { told.haveLearnt(name, value ? value : "\n"); });
  return value;
}

HPDL_INTERPOSE(int, kill, (pid_t target, int number)) {
  Call call = routed(HPDL_CALL, {PathUse::Communicate});
  if (call.role != Role::Private && target != 0 && (target == sharedId || target == earlierId))
    return original()(ownId, number);
  return once(call, [&] { return original()(target, number); });
}

/// The second argument of a row is the place of a process's id among the call's.
#define HPDL_NAMES_PROCESS(name, place)                                                                      \
  HPDL_INTERPOSE_WORDS(name, 3, words[place] = trueId(HPDL_CALL, static_cast<pid_t>(words[place])))

// clang-format off
HPDL_NAMES_PROCESS(clock_getcpuclockid, 0)
HPDL_NAMES_PROCESS(getpgid, 0)
HPDL_NAMES_PROCESS(getpriority, 1)
HPDL_NAMES_PROCESS(getsid, 0)
HPDL_NAMES_PROCESS(sched_getscheduler, 0)
HPDL_NAMES_PROCESS(sched_setaffinity, 0)
HPDL_NAMES_PROCESS(sched_setparam, 0)
HPDL_NAMES_PROCESS(sched_setscheduler, 0)
HPDL_NAMES_PROCESS(setpriority, 1)
HPDL_NAMES_PROCESS(sigqueue, 0)
// clang-format on

HPDL_INTERPOSE(int, setpgid, (pid_t process, pid_t group)) {
  const Call call = HPDL_CALL;
  return original()(trueId(call, process), trueId(call, group));
}

HPDL_INTERPOSE(int, system, (const char *command)) {
  const Call call = routed(HPDL_CALL, {PathUse::StartProgram});
  fetch(command);
  std::optional<int> status;
  if (command)
    tellWatcher(call, [&](Watcher &told) { status = told.startingProgram(symbol, command, true); });
  const auto run = [&] { return status ? *status : original()(command); };
  const int result = startChild(call, -1, [&] { return once(call, run); });
  if (command) tellWatcher(call, [&](Watcher &told) { told.programEnded(command, result); });
  return afterChild(call, result);
}

HPDL_INTERPOSE(FILE *, popen, (const char *command, const char *mode)) {
  Call call = starting(HPDL_CALL, command, true);
  if (call.role != Role::Replicated)
    return startChild(call, nullptr, [&] { return original()(command, mode); });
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
  if (!handled(call, fd)) return afterChild(call, original()(stream));
  if (call.role == Role::Apart) requireReal(fd);
  std::fflush(stream);
  ContextScope scope(Context::Runtime);
  if (call.role == Role::Apart && inConstruct()) journal().close(descriptor(fd).id);
  forget(fd);
  if (isRoot()) return once(call, [&] { return original()(stream); });
  std::fclose(stream);
  return once(call, [] { return 0; });
}

HPDL_INTERPOSE(pid_t, fork, ()) {
  Call call = starting(HPDL_CALL);
  if (call.role != Role::Replicated) return startChild(call, -1, original());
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
    fetchAll(arguments);                                                                                     \
    fetchAll(environment);                                                                                   \
    auto spawn = [&] { return original()(child, path, actions, attributes, arguments, environment); };       \
    const Call call = starting(HPDL_CALL, path);                                                             \
    return startChild(call, ECANCELED, [&] { return once(call, spawn, {bytesOf(child)}); });                 \
  }
HPDL_SPAWN(posix_spawn)
HPDL_SPAWN(posix_spawnp)

#define HPDL_WAIT(name, parameters, arguments, ...)                                                          \
  HPDL_INTERPOSE(pid_t, name, parameters) {                                                                  \
    const Call call = HPDL_CALL;                                                                             \
    return afterChild(call, once(call, [&] { return original() arguments; }, {__VA_ARGS__}));                \
  }

// clang-format off
HPDL_WAIT(wait, (int *status), (status), bytesOf(status))
HPDL_WAIT(waitpid, (pid_t child, int *status, int flags), (child, status, flags), bytesOf(status))
HPDL_WAIT(wait4, (pid_t child, int *status, int flags, rusage *used), (child, status, flags, used),
          bytesOf(status), bytesOf(used))
HPDL_WAIT(wait3, (int *status, int flags, rusage *used), (status, flags, used), bytesOf(status), bytesOf(used))
HPDL_WAIT(waitid, (int kind, id_t child, siginfo_t *status, int flags), (kind, child, status, flags), bytesOf(status))
// clang-format on

} // namespace hpdl::io
