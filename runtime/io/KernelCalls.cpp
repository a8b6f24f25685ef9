// Calls that every rank makes for itself, and in which the kernel touches the program's memory. The kernel
// takes no fault on a page that the runtime has protected: the call would fail, or change the page unnoticed.
#include "io/ProcessId.h"

#include <csignal>
#include <linux/prctl.h>
#include <sys/resource.h>

// The linker defines these as the bounds of the runtime's image.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[],
    __etext[]; // NOLINT(bugprone-reserved-identifier)

namespace hpdl::io {
namespace {

/// The allocator and the handler of faults make such calls in the program's context.
bool isRuntime(const void *caller) { return caller >= __ehdr_start && caller < __etext; }

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

/// A row of the table. The last arguments are the start and the size of what the kernel touches.
#define HPDL_TOUCHES(Result, name, parameters, arguments, start, size)                                       \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    if (!isRuntime(__builtin_return_address(0)) && HPDL_CALL.role == Role::Replicated) fetch(start, size);   \
    return original() arguments;                                                                             \
  }

// clang-format off
HPDL_TOUCHES(char *, getcwd, (char *to, size_t size), (to, size), to, size)
HPDL_TOUCHES(char *, __getcwd_chk, (char *to, size_t size, size_t room), (to, size, room), to, size)
HPDL_TOUCHES(int, getrlimit, (int which, rlimit *to), (which, to), to, sizeof *to)
HPDL_ALIAS(getrlimit64, getrlimit);
HPDL_TOUCHES(int, prlimit, (pid_t process, int which, const rlimit *wanted, rlimit *to), (trueId(HPDL_CALL, process), which, wanted, to), to, sizeof *to)
HPDL_ALIAS(prlimit64, prlimit);
HPDL_TOUCHES(int, getresuid, (uid_t *real, uid_t *effective, uid_t *saved), (real, effective, saved), real, sizeof *real)
HPDL_TOUCHES(int, getgroups, (int count, gid_t *to), (count, to), to, count * sizeof *to)
HPDL_TOUCHES(int, clock_getres, (clockid_t clock, timespec *to), (clock, to), to, sizeof *to)
HPDL_TOUCHES(int, sched_getaffinity, (pid_t process, size_t size, void *to), (trueId(HPDL_CALL, process), size, to), to, size)
HPDL_TOUCHES(int, sigpending, (sigset_t *to), (to), to, sizeof *to)
HPDL_TOUCHES(ssize_t, getxattr, (const char *path, const char *key, void *to, size_t size), (path, key, to, size), to, size)
HPDL_TOUCHES(ssize_t, lgetxattr, (const char *path, const char *key, void *to, size_t size), (path, key, to, size), to, size)
HPDL_TOUCHES(ssize_t, fgetxattr, (int file, const char *key, void *to, size_t size), (file, key, to, size), to, size)
HPDL_TOUCHES(ssize_t, listxattr, (const char *path, char *to, size_t size), (path, to, size), to, size)
HPDL_TOUCHES(ssize_t, llistxattr, (const char *path, char *to, size_t size), (path, to, size), to, size)
HPDL_TOUCHES(ssize_t, flistxattr, (int file, char *to, size_t size), (file, to, size), to, size)
HPDL_TOUCHES(int, getresgid, (gid_t *real, gid_t *effective, gid_t *saved), (real, effective, saved), real, sizeof *real)
HPDL_TOUCHES(int, sched_getparam, (pid_t process, int *to), (trueId(HPDL_CALL, process), to), to, sizeof *to)
HPDL_TOUCHES(int, sched_rr_get_interval, (pid_t process, timespec *to), (trueId(HPDL_CALL, process), to), to, sizeof *to)
HPDL_TOUCHES(int, prctl, (int what, void *to, long b, long c, long d), (what, to, b, c, d), what == PR_GET_NAME ? to : nullptr, 16)
HPDL_TOUCHES(int, getcpu, (unsigned *core, unsigned *node), (core, node), core, sizeof *core)
HPDL_TOUCHES(int, mincore, (void *start, size_t size, unsigned char *to), (start, size, to), to, size / 4096 + 1)
HPDL_TOUCHES(int, pthread_getaffinity_np, (pthread_t thread, size_t size, void *to), (thread, size, to), to, size)
HPDL_TOUCHES(int, pthread_getname_np, (pthread_t thread, char *to, size_t size), (thread, to, size), to, size)
HPDL_TOUCHES(int, ttyname_r, (int file, char *to, size_t size), (file, to, size), to, size)
HPDL_TOUCHES(int, mlock, (const void *start, size_t size), (start, size), start, size)
HPDL_TOUCHES(int, madvise, (void *start, size_t size, int advice), (start, size, advice), start, size)
HPDL_TOUCHES(int, mprotect, (void *start, size_t size, int access), (start, size, access), start, size)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

} // namespace hpdl::io
