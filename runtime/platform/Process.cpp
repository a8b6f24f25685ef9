#include "platform/Process.h"

#include "platform/Machine.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" void *__libc_stack_end;

extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_level();

namespace hpdl::platform {
namespace {

/// What the programs are called that start ranks, and pass their output on.
constexpr std::string_view launchers[] = {"mpirun", "mpiexec", "orterun", "orted", "prte"};

/// The kernel maps nothing else this close to the first thread's stack.
constexpr std::uintptr_t reservedForStack = std::uintptr_t{64} << 20;

/// glibc has had a function for this only since 2.30.
pid_t threadId() { return static_cast<pid_t>(systemCall(SYS_gettid)); }

std::string targetOf(const std::string &link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

std::int64_t statusField(std::string_view label, const std::string &process = "/proc/self") {
  std::ifstream status(process + "/status");
  std::int64_t value = 0;
  for (std::string word; status >> word;)
    if (word == label) status >> value;
  return value;
}

template <class Byte, class Transfer>
bool reachProtected(const void *address, Byte *buffer, std::int64_t size, Transfer transfer) {
  const int file = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  std::int64_t done = 0;
  while (done < size) {
    const ssize_t count = transfer(file, buffer + done, size - done, reinterpret_cast<off_t>(address) + done);
    if (count <= 0) break;
    done += count;
  }
  close(file);
  return done == size;
}

} // namespace

pid_t ownProcessId() { return static_cast<pid_t>(systemCall(SYS_getpid)); }

bool isInOpenMpRegion() { return omp_get_level != nullptr && omp_get_level() != 0; }

bool isFirstThread() { return threadId() == ownProcessId(); }

long threadCount() {
  // The folder has a link for each thread, besides the usual two.
  struct stat folder{};
  return stat("/proc/self/task", &folder) == 0 ? static_cast<long>(folder.st_nlink) - 2 : 0;
}

bool isInACallersFrame(const void *address) {
  const auto bottom = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::uintptr_t depth = reinterpret_cast<std::uintptr_t>(__libc_stack_end) - bottom;
  return depth < reservedForStack && reinterpret_cast<std::uintptr_t>(address) - bottom < depth;
}

bool isOnFirstStack() {
  const auto depth = [] {
    return reinterpret_cast<std::uintptr_t>(__libc_stack_end) -
           reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }();
  if (depth < reservedForStack) return true;
  rlimit limit{};
  return getrlimit(RLIMIT_STACK, &limit) == 0 && depth < std::min<rlim_t>(limit.rlim_cur, rlim_t{1} << 40);
}

static timer_t timer;
static timespec period;

bool signalWhileComputing(int number, std::int64_t periodInNanoseconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = number;
  event._sigev_un._tid = threadId();
  period = {periodInNanoseconds / 1'000'000'000, periodInNanoseconds % 1'000'000'000};
  const itimerspec schedule{period, period};
  return timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 &&
         timer_settime(timer, 0, &schedule, nullptr) == 0;
}

void signalAgainSoon() {
  const itimerspec schedule{period, {0, 1'000'000}};
  timer_settime(timer, 0, &schedule, nullptr);
}

// getrusage would also count the launcher's memory from before exec.
std::int64_t peakMemory() { return statusField("VmHWM:") * 1024; }

bool underDebugger() { return statusField("TracerPid:") != 0; }

bool underValgrind() {
  const char *preloaded = std::getenv("LD_PRELOAD");
  return preloaded && std::string_view(preloaded).find("vgpreload") != std::string_view::npos;
}

std::string executablePath() { return targetOf("/proc/self/exe"); }

const char *invocationName() {
  static const char *const own = program_invocation_name;
  return own;
}

void showInvocationName(const char *name) {
  invocationName();
  program_invocation_name = strdup(name);
  program_invocation_short_name = basename(program_invocation_name);
}

std::vector<std::string> commandLine() {
  std::ifstream text("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, '\0');) words.push_back(word);
  return words;
}

std::vector<int> openDescriptors() {
  std::vector<int> all;
  std::error_code ignored;
  for (const std::filesystem::path &link : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    all.push_back(std::stoi(link.filename()));
  // One of them was for reading the folder.
  std::erase_if(all, [](int fd) { return fcntl(fd, F_GETFD) < 0; });
  return all;
}

std::string pathOf(int fd) { return targetOf("/proc/self/fd/" + std::to_string(fd)); }

std::string pathOf(int fd, pid_t process) {
  return targetOf("/proc/" + std::to_string(process) + "/fd/" + std::to_string(fd));
}

bool isMapped(ino_t inode) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    unsigned long number = 0;
    if (std::sscanf(line.c_str(), "%*s %*s %*s %*s %lu", &number) == 1 && number == inode) return true;
  }
  return false;
}

std::optional<bool> launcherHasTerminal(int fd) {
  for (long process = getppid(); process > 1;) {
    const std::string folder = "/proc/" + std::to_string(process);
    std::string name;
    std::ifstream(folder + "/comm") >> name;
    if (std::ranges::any_of(launchers, [&](auto prefix) { return name.starts_with(prefix); })) {
      const std::string path = targetOf(folder + "/fd/" + std::to_string(fd));
      return path.starts_with("/dev/pts/") || path.starts_with("/dev/tty");
    }
    process = statusField("PPid:", folder);
  }
  return std::nullopt;
}

void useLaunchersCores() {
  cpu_set_t cores;
  if (sched_getaffinity(getppid(), sizeof cores, &cores) == 0) sched_setaffinity(0, sizeof cores, &cores);
}

bool readProtected(const void *from, void *to, std::int64_t size) {
  return reachProtected(from, static_cast<std::byte *>(to), size, pread);
}

bool writeProtected(const void *from, void *to, std::int64_t size) {
  return reachProtected(to, static_cast<const std::byte *>(from), size, pwrite);
}

bool readProcess(pid_t process, std::span<const iovec> to, std::span<const iovec> from) {
  long bytes = 0;
  for (const iovec &piece : to) bytes += static_cast<long>(piece.iov_len);
  return process_vm_readv(process, to.data(), to.size(), from.data(), from.size(), 0) == bytes;
}

bool readWithoutFaulting(const void *from, void *to, std::size_t size) {
  const iovec target{to, size}, source{const_cast<void *>(from), size};
  // The bare system call escapes the sanitizers' checks.
  return systemCall(SYS_process_vm_readv, ownProcessId(), reinterpret_cast<long>(&target), 1,
                    reinterpret_cast<long>(&source), 1) == static_cast<long>(size);
}

std::int64_t spareMappings() {
  std::int64_t spare = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> spare;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) --spare;
  return spare;
}

} // namespace hpdl::platform
