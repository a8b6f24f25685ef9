// Calls that every rank makes for itself, and in which the kernel touches the program's memory. The kernel
// takes no fault on a page that the runtime has protected: the call would fail, or change the page unnoticed.
#include "io/CoveredCall.h"

#include <csignal>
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
HPDL_TOUCHES(int, prlimit, (pid_t process, int which, const rlimit *wanted, rlimit *to), (process, which, wanted, to), to, sizeof *to)
HPDL_ALIAS(prlimit64, prlimit);
HPDL_TOUCHES(int, getresuid, (uid_t *real, uid_t *effective, uid_t *saved), (real, effective, saved), real, sizeof *real)
HPDL_TOUCHES(int, getgroups, (int count, gid_t *to), (count, to), to, count * sizeof *to)
HPDL_TOUCHES(int, clock_getres, (clockid_t clock, timespec *to), (clock, to), to, sizeof *to)
HPDL_TOUCHES(int, sched_getaffinity, (pid_t process, size_t size, void *to), (process, size, to), to, size)
HPDL_TOUCHES(int, sigpending, (sigset_t *to), (to), to, sizeof *to)
HPDL_TOUCHES(int, madvise, (void *start, size_t size, int advice), (start, size, advice), start, size)
HPDL_TOUCHES(int, mprotect, (void *start, size_t size, int access), (start, size, access), start, size)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

} // namespace hpdl::io
