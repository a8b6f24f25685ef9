#include "io/Setup.h"

#include "io/CachedFiles.h"
#include "io/Callers.h"
#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Exits.h"
#include "io/Ordering.h"
#include "io/Stdio.h"
#include "platform/Process.h"

#include <fcntl.h>
#include <set>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::io {

namespace {

Communicator *given = nullptr;
int notes = STDERR_FILENO;

/// Standard output and error, as the launcher gave them.
struct {
  int fd;
  struct stat status = {};
  std::optional<bool> isTerminal = {};
} consoles[] = {{STDOUT_FILENO}, {STDERR_FILENO}};
bool hasLauncher = false, hadThreads = false;

} // namespace

Communicator &communicator() {
  HPDL_ASSERT(given != nullptr);
  return *given;
}

bool isRoot() { return given == nullptr || given->isRoot(); }

void noteLauncher() {
  const KeepErrno error;
  hasLauncher = true;
  // Now, since a sanitizer asks for it at moments when nothing may allocate.
  for (auto &[fd, status, isTerminal] : consoles) {
    fstat(fd, &status);
    isTerminal = platform::launcherHasTerminal(fd);
  }
}

std::optional<bool> terminalBehindLauncher(int fd) {
  if (!hasLauncher) return std::nullopt;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  struct stat found{};
  fstat(fd, &found);
  for (const auto &[original, status, isTerminal] : consoles)
    if (found.st_dev == status.st_dev && found.st_ino == status.st_ino) return isTerminal;
  return std::nullopt;
}

void withRuntimeDescriptors(const std::function<void()> &open) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const auto end = static_cast<int>(std::min<rlim_t>(firstRuntimeDescriptor, limit.rlim_cur / 4));
  std::set<int> programs;
  // A socket that is there already is the launcher's.
  for (const int fd : platform::openDescriptors())
    if (fd <= STDERR_FILENO || !(descriptor(fd).isRuntimes || platform::pathOf(fd).starts_with("socket:")))
      programs.insert(fd);
  std::vector<int> placeholders;
  do placeholders.push_back(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  while (placeholders.back() >= 0 && placeholders.back() + 1 < end);

  open();
  if (notes == STDERR_FILENO) notes = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, end);
  for (const int fd : placeholders) close(fd);
  for (const int fd : platform::openDescriptors()) descriptor(fd).isRuntimes = !programs.contains(fd);
}

void printNote(Place place, const std::string &text) {
  const std::string line =
      (place.line ? place.text() + ": hpdl: note: after this line, " : "hpdl: note: ") + text + '\n';
  if (isRoot()) [[maybe_unused]]
    const ssize_t written = write(notes, line.data(), line.size());
}

void prepare(Communicator &comm) {
  given = &comm;
  hadThreads = platform::threadCount() != 1;
  catchCrashes();
}

void start() {
  std::fflush(stdout);
  journal(); // A signal's handler must not be the first to ask for it.
  findPrivateCode();
  shareProcessId();
  cached::start();
  adoptStandardDescriptors();
  redirectTableOf(stdout);
  bufferStandardOutput();
  if (!hadThreads) skipLocks();
}

void flushAtExit() { std::fflush(nullptr); }

void stop() {
  if (isRoot()) return;
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (auto [id, fd] : knownDescriptors()) dup2(nothing, fd);
  close(nothing);
}

} // namespace hpdl::io
