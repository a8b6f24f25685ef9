#include "platform/Substitutes.h"

#include "platform/Machine.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hpdl::platform {
namespace {

// Integers and pointers are passed alike, so each argument is a word.

long statAt(long folder, long path, long status, long flags) {
  return systemCall(SYS_newfstatat, folder, path, status, flags);
}
long statPath(long path, long status) { return statAt(AT_FDCWD, path, status, 0); }
long statLink(long path, long status) { return statAt(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }
long statFile(long fd, long status) { return systemCall(SYS_fstat, fd, status); }
long makeNode(long path, long mode, long device) {
  return systemCall(SYS_mknodat, AT_FDCWD, path, mode, device);
}

long executeAt(long folder, long path, long arguments, long environment, long flags) {
  return systemCall(SYS_execveat, folder, path, arguments, environment, flags);
}

long closeRange(long first, long last, long flags) {
  // The same on every processor. Old headers do not have it.
  constexpr long number = 436;
  return systemCall(number, first, last, flags);
}

void closeFrom(int first) {
  if (closeRange(std::max(first, 0), -1, 0) == 0) return;
  for (long fd = std::max(first, 0), end = getdtablesize(); fd < end; ++fd) systemCall(SYS_close, fd);
}

void fillAtRandom(void *start, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const long count = systemCall(SYS_getrandom, reinterpret_cast<long>(start) + done, size - done);
    if (count < 0 && errno != EINTR) __builtin_abort();
    done += std::max(count, 0L);
  }
}

std::uint32_t randomWord() {
  std::uint32_t word = 0;
  fillAtRandom(&word, sizeof word);
  return word;
}

std::uint32_t randomBelow(std::uint32_t bound) {
  if (bound < 2) return 0;
  // Without the lowest few, the words make up whole multiples of the bound.
  for (;;)
    if (const std::uint32_t word = randomWord(); word >= -bound % bound) return word % bound;
}

} // namespace

void *substituteFor(std::string_view name) {
  const auto address = [](auto *function) { return reinterpret_cast<void *>(function); };
  const std::pair<std::string_view, void *> all[] = {{"stat", address(statPath)},
                                                     {"lstat", address(statLink)},
                                                     {"fstat", address(statFile)},
                                                     {"fstatat", address(statAt)},
                                                     {"mknod", address(makeNode)},
                                                     {"execveat", address(executeAt)},
                                                     {"close_range", address(closeRange)},
                                                     {"closefrom", address(closeFrom)},
                                                     {"arc4random", address(randomWord)},
                                                     {"arc4random_buf", address(fillAtRandom)},
                                                     {"arc4random_uniform", address(randomBelow)}};
  for (const auto &[known, function] : all)
    if (known == name) return function;
  return nullptr;
}

} // namespace hpdl::platform
