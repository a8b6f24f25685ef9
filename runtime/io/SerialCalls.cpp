// The calls that ranks cannot make in step, nor rank 0 for all. Before replicated code makes one, rank 0
// gathers the data and goes on alone, as the serial program.
#include "base/Hooks.h"
#include "io/Deadlines.h"
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/Ordering.h"
#include "io/Stdio.h"
#include "io/Watcher.h"
#include "platform/Machine.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

namespace hpdl::io {
namespace {

void continueAlone(Call call, const char *action, hooks::Mpi mpi = hooks::Mpi::KeepIfUsed) {
  if (call.role == Role::Replicated) hooks::continueAlone(std::string(action) + " (" + call.name + ')', mpi);
}

void beforeThread(Call call, const char *action) {
  // The runtime's own timer sends a signal, but its threads run proxied functions.
  if (context() != Context::Runtime || std::string_view(call.name) == "pthread_create") restoreLocks();
  continueAlone(call, action);
}

void beforeExec(Call call) {
  routed(call, {PathUse::StartProgram});
  tellWatcher(call, [&](Watcher &told) { told.startingProgram(call.name, nullptr, false); });
  if (call.role == Role::Apart && inConstruct())
    fail(constructPlace(), "code that the ranks share calls exec; move the call after it");
  continueAlone(call, "replaces itself with another", hooks::Mpi::End);
}

void beforeLogging(Call call) {
  const int error = errno; // The format may print it.
  continueAlone(call, "communicates with other processes");
  errno = error;
}

/// The list of execl, up to and including its null pointer.
std::vector<char *> argumentList(const char *first, std::va_list &rest) {
  std::vector<char *> list{const_cast<char *>(first)};
  while (list.back()) list.push_back(va_arg(rest, char *));
  return list;
}

/// Each rank may make these for itself.
constexpr long privateSystemCalls[] = {
    SYS_futex,      SYS_gettid,         SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_setaffinity,
    SYS_getcpu,     SYS_membarrier,     SYS_mbind,       SYS_get_mempolicy,     SYS_set_mempolicy,
    SYS_move_pages, SYS_perf_event_open};

/// A mapping shows what is written to its file at once, and rank 0 may be ahead of the others.
bool mayChange(int fd) {
  const Descriptor &file = descriptor(fd);
  return std::ranges::any_of(knownDescriptors(), [&](const auto &entry) {
    const Descriptor &other = descriptor(entry.second);
    return other.writable && other.identity == file.identity;
  });
}

template <class Make> void *map(const char *name, const void *caller, int flags, int fd, Make make) {
  const bool anonymous = flags & MAP_ANONYMOUS;
  if (anonymous && (flags & MAP_TYPE) == MAP_PRIVATE) return make();
  const Call call{name, role(caller, name)};
  if (!anonymous && (flags & MAP_TYPE) != MAP_PRIVATE) announceWrite(call, fd, 0, toTheEnd);
  if (call.role == Role::Apart && !anonymous && handled(call, fd) && descriptor(fd).seekable) requireReal(fd);
  if (call.role != Role::Replicated) return make();

  announce(name);
  const bool ofSharedFile = !anonymous && handled(call, fd);
  if (ofSharedFile ? mayChange(fd) : (flags & MAP_TYPE) != MAP_PRIVATE)
    continueAlone(call, "maps memory that others may change");
  else if (ofSharedFile && anyRank(!descriptor(fd).real))
    continueAlone(call, "maps a file that only rank 0 can reach");
  hasMappedFile = true;
  const ContextScope scope(Context::Runtime);
  return make();
}

} // namespace

#define HPDL_ALONE(name, action) HPDL_INTERPOSE_WORDS(name, 7, continueAlone(HPDL_CALL, action))
/// A detour hears of these.
#define HPDL_OUTSIDE(name, kind, action)                                                                     \
  HPDL_INTERPOSE_WORDS(name, 7, if (HPDL_IS_DETOURED) routed(HPDL_CALL, {PathUse::kind});                    \
                       continueAlone(HPDL_CALL, action))
/// These may start a thread that runs the program's code.
#define HPDL_THREAD(name, action) HPDL_INTERPOSE_WORDS(name, 7, beforeThread(HPDL_CALL, action))
#define HPDL_EXEC(name) HPDL_INTERPOSE_WORDS(name, 5, beforeExec(HPDL_CALL))

// clang-format off
HPDL_THREAD(pthread_create, "starts a thread")
HPDL_THREAD(thrd_create, "starts a thread")
HPDL_THREAD(clone, "starts a thread")
HPDL_ALONE(swapcontext, "runs a coroutine")
HPDL_ALONE(setcontext, "runs a coroutine")
HPDL_ALONE(daemon, "detaches itself")
HPDL_ALONE(chroot, "changes its root folder")

HPDL_ALONE(socketpair, "uses a socket")
HPDL_OUTSIDE(bind, Communicate, "uses a socket")
HPDL_ALONE(listen, "uses a socket")
HPDL_ALONE(accept, "uses a socket")
HPDL_ALONE(accept4, "uses a socket")
HPDL_OUTSIDE(connect, Communicate, "uses a socket")
HPDL_ALONE(send, "uses a socket")
HPDL_OUTSIDE(sendto, Communicate, "uses a socket")
HPDL_OUTSIDE(sendmsg, Communicate, "uses a socket")
HPDL_OUTSIDE(sendmmsg, Communicate, "uses a socket")
HPDL_ALONE(recv, "uses a socket")
HPDL_ALONE(recvfrom, "uses a socket")
HPDL_ALONE(recvmsg, "uses a socket")
HPDL_ALONE(recvmmsg, "uses a socket")
HPDL_ALONE(getsockname, "uses a socket")
HPDL_ALONE(getpeername, "uses a socket")
HPDL_ALONE(getsockopt, "uses a socket")

HPDL_OUTSIDE(shm_open, Communicate, "communicates with other processes")
HPDL_OUTSIDE(shmget, Communicate, "communicates with other processes")
HPDL_OUTSIDE(sem_open, Communicate, "communicates with other processes")
HPDL_OUTSIDE(semget, Communicate, "communicates with other processes")
HPDL_THREAD(mq_open, "communicates with other processes")
HPDL_OUTSIDE(msgget, Communicate, "communicates with other processes")
HPDL_ALONE(msgctl, "communicates with other processes")
HPDL_ALONE(msgrcv, "communicates with other processes")
HPDL_ALONE(msgsnd, "communicates with other processes")
HPDL_ALONE(semctl, "communicates with other processes")
HPDL_ALONE(semop, "communicates with other processes")
HPDL_ALONE(semtimedop, "communicates with other processes")
HPDL_ALONE(shmat, "communicates with other processes")
HPDL_ALONE(shmctl, "communicates with other processes")
HPDL_OUTSIDE(openlog, Communicate, "communicates with other processes")
HPDL_ALONE(eventfd, "communicates with other processes")
HPDL_ALONE(posix_openpt, "communicates with other processes")
HPDL_ALONE(openpty, "communicates with other processes")
HPDL_ALONE(forkpty, "communicates with other processes")

HPDL_THREAD(aio_read, "uses asynchronous I/O")
HPDL_THREAD(aio_write, "uses asynchronous I/O")
HPDL_THREAD(aio_fsync, "uses asynchronous I/O")
HPDL_THREAD(lio_listio, "uses asynchronous I/O")
HPDL_ALIAS(aio_read64, aio_read);
HPDL_ALIAS(aio_write64, aio_write);
HPDL_ALIAS(aio_fsync64, aio_fsync);
HPDL_ALIAS(lio_listio64, lio_listio);

HPDL_ALONE(epoll_create, "waits for events")
HPDL_ALONE(epoll_create1, "waits for events")
HPDL_ALONE(ppoll, "waits for events")
HPDL_ALONE(pselect, "waits for events")
HPDL_ALONE(inotify_init, "waits for events")
HPDL_ALONE(inotify_init1, "waits for events")
HPDL_ALONE(timerfd_create, "waits for events")
HPDL_THREAD(timer_create, "waits for events")
HPDL_ALONE(signalfd, "waits for events")
HPDL_ALONE(sigsuspend, "waits for events")
HPDL_ALONE(sigwait, "waits for events")
HPDL_ALONE(sigwaitinfo, "waits for events")
HPDL_ALONE(sigtimedwait, "waits for events")

HPDL_ALONE(adjtimex, "makes a rare system call")
HPDL_ALONE(clock_adjtime, "makes a rare system call")
HPDL_ALONE(ptrace, "makes a rare system call")
HPDL_ALONE(capget, "makes a rare system call")
HPDL_ALONE(getdents64, "makes a rare system call")
HPDL_ALONE(klogctl, "makes a rare system call")
HPDL_ALONE(name_to_handle_at, "makes a rare system call")
HPDL_ALONE(quotactl, "makes a rare system call")
HPDL_ALONE(process_vm_readv, "makes a rare system call")
HPDL_ALONE(process_vm_writev, "makes a rare system call")
HPDL_ALONE(setxattr, "makes a rare system call")
HPDL_ALONE(lsetxattr, "makes a rare system call")
HPDL_ALONE(fsetxattr, "makes a rare system call")
HPDL_ALONE(removexattr, "makes a rare system call")
HPDL_ALONE(lremovexattr, "makes a rare system call")
HPDL_ALONE(fremovexattr, "makes a rare system call")

HPDL_OUTSIDE(ftw, Other, "walks a tree of folders")
HPDL_OUTSIDE(nftw, Other, "walks a tree of folders")
HPDL_OUTSIDE(fts_open, Other, "walks a tree of folders")
HPDL_ALIAS(ftw64, ftw);
HPDL_ALIAS(nftw64, nftw);
HPDL_ALIAS(fts64_open, fts_open);

HPDL_ALONE(splice, "moves data in a way that is not covered")
HPDL_ALONE(vmsplice, "moves data in a way that is not covered")
HPDL_ALONE(preadv2, "moves data in a way that is not covered")
HPDL_ALONE(pwritev2, "moves data in a way that is not covered")
HPDL_ALONE(getpass, "moves data in a way that is not covered")
HPDL_ALIAS(preadv64v2, preadv2);
HPDL_ALIAS(pwritev64v2, pwritev2);

// MPI's threads would keep the process alive.
HPDL_INTERPOSE_WORDS(pthread_exit, 1, continueAlone(HPDL_CALL, "ends its first thread", hooks::Mpi::End))

HPDL_EXEC(execv)
HPDL_EXEC(execve)
HPDL_EXEC(execvp)
HPDL_EXEC(execvpe)
HPDL_EXEC(execveat)
HPDL_EXEC(fexecve)
// clang-format on

#define HPDL_EXEC_LIST(name, exec)                                                                           \
  HPDL_INTERPOSE(int, name, (const char *path, const char *first, ...)) {                                    \
    std::va_list rest;                                                                                       \
    va_start(rest, first);                                                                                   \
    std::vector<char *> list = argumentList(first, rest);                                                    \
    const int result = exec;                                                                                 \
    va_end(rest);                                                                                            \
    return result;                                                                                           \
  }
HPDL_EXEC_LIST(execl, execv(path, list.data()))
HPDL_EXEC_LIST(execlp, execvp(path, list.data()))
HPDL_EXEC_LIST(execle, execve(path, list.data(), va_arg(rest, char **)))

HPDL_INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
  if (std::ranges::count(privateSystemCalls, number) == 0) {
    if (number != SYS_getrandom && HPDL_IS_DETOURED) routed(HPDL_CALL, {PathUse::Other});
    if (context() == Context::Replicated) continueAlone(HPDL_CALL, "makes a raw system call");
  }
  // As for a std::future.
  timespec moved{};
  if (number == SYS_futex && (static_cast<int>(b) & ~FUTEX_PRIVATE_FLAG) == FUTEX_WAIT_BITSET)
    d = onOwnClock(HPDL_CALL, CLOCK_MONOTONIC, d, moved);
  return platform::systemCall(number, a, b, c, d, e, f);
}

HPDL_INTERPOSE(void, __vsyslog_chk, (int priority, int checks, const char *format, std::va_list arguments)) {
  beforeLogging(HPDL_CALL);
  original()(priority, checks, format, arguments);
}
HPDL_INTERPOSE(void, vsyslog, (int priority, const char *format, std::va_list arguments)) {
  beforeLogging(HPDL_CALL);
  original()(priority, format, arguments);
}
HPDL_INTERPOSE(void, __syslog_chk, (int priority, int checks, const char *format, ...)) {
  beforeLogging(HPDL_CALL);
  std::va_list arguments;
  va_start(arguments, format);
  interposed___vsyslog_chk::original()(priority, checks, format, arguments);
  va_end(arguments);
}
HPDL_INTERPOSE(void, syslog, (int priority, const char *format, ...)) {
  beforeLogging(HPDL_CALL);
  std::va_list arguments;
  va_start(arguments, format);
  interposed_vsyslog::original()(priority, format, arguments);
  va_end(arguments);
}

// UCX overwrites the code of whatever function dlsym finds as mmap, so these have a version.
// An allocator may call them from inside dlsym, so they do without their originals until those are known.
#define HPDL_MAP(name)                                                                                       \
  HPDL_INTERPOSE_VERSIONED(void *, name,                                                                     \
                           (void *start, size_t size, int access, int flags, int fd, off_t offset)) {        \
    return map("mmap", __builtin_return_address(0), flags, fd, [&] {                                         \
      if (platform::knownOriginal<#name>) return original()(start, size, access, flags, fd, offset);         \
      return reinterpret_cast<void *>(                                                                       \
          platform::systemCall(SYS_mmap, reinterpret_cast<long>(start), size, access, flags, fd, offset));   \
    });                                                                                                      \
  }
HPDL_MAP(mmap)
HPDL_MAP(mmap64)

/// A sanitizer passes mmap on by dlsym, and so past those. The linker's --wrap sends the program's own calls
/// here.
[[gnu::visibility("default")]] void *wrappedMap(void *, size_t, int, int, int, off_t) asm("__wrap_mmap");
void *wrappedMap(void *start, size_t size, int access, int flags, int fd, off_t offset) {
  return map("mmap", nullptr, flags, fd, [&] { return mmap(start, size, access, flags, fd, offset); });
}
HPDL_ALIAS(__wrap_mmap64, __wrap_mmap);

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
