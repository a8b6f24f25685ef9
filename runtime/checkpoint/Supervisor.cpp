#include "checkpoint/Supervisor.h"

#include "checkpoint/Links.h"
#include "io/Descriptors.h"
#include "memory/Abilities.h"
#include "platform/Machine.h"
#include "platform/Process.h"

#include <charconv>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <thread>
#include <unistd.h>

namespace hpdl::checkpoint {
namespace {

using platform::monotonicTime, platform::systemCall;

constexpr const char *variable = "HPDL_RUN";
constexpr Int millisecond = 1'000'000;
/// A lease that was valid so recently still counts. hpdl-run waits longer than this after it has revoked one.
constexpr Int grace = 250 * millisecond;

/// Opens a file, reads or writes its start, and closes it, which is what makes NFS ask or tell its server.
/// The covered calls would take the descriptor for one of the first thread's.
long transfer(const std::string &path, int flags, char *bytes, std::size_t size) {
  const long fd =
      systemCall(SYS_openat, AT_FDCWD, reinterpret_cast<long>(path.c_str()), flags | O_CLOEXEC, 0666);
  if (fd < 0) return 0;
  const long count = systemCall(flags == O_RDONLY ? SYS_read : SYS_write, fd, reinterpret_cast<long>(bytes),
                                static_cast<long>(size));
  systemCall(SYS_close, fd);
  return std::max(count, 0L);
}

/// Otherwise this thread would now and then hold the number that the program's next file should get.
void useOwnDescriptors() {
  if (unshare(CLONE_FILES) != 0) return;
  for (const int fd : platform::openDescriptors()) systemCall(SYS_close, fd);
}

int create(const std::string &path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) fail({}, "cannot write to " + path + ": " + std::strerror(errno));
  return io::keepForRuntime(fd);
}

} // namespace

bool Supervisor::isWanted() { return std::getenv(variable) != nullptr; }

Supervisor::Supervisor(int rank) : isRoot_(rank == 0) {
  char *rest = nullptr;
  timeout_ = static_cast<Int>(1e9 * std::strtod(std::getenv(variable), &rest));
  if (timeout_ <= 0 || *rest != ':') fail({}, "HPDL_RUN is for hpdl-run to set");
  place_ = rest + 1;
  // It is not meant for the programs that this one starts.
  unsetenv(variable);
  attempt_ = place_.filename();
  lease_ = place_.parent_path() / "lease";
  alive_ = place_ / ("alive-" + std::to_string(rank));
  cut_ = place_ / ("cut-" + std::to_string(rank));
  output_ = place_ / "output";
  status_ = place_ / "status";
  if (access(lease_.c_str(), R_OK) != 0)
    fail({}, "rank " + std::to_string(rank) + " cannot see " + folder() +
                 "; set HPDL_CHECKPOINT to a folder that all hosts share");
  lastRenewal_ = monotonicTime();
  readLease();
  if (isRoot_) {
    eventsFd_ = create(place_ / "events");
    stepFd_ = create(place_ / "step");
    outputFd_ = create(output_);
    dup2(outputFd_, STDOUT_FILENO);
  }
  memory::startOwnThread([this] { keepInTouch(); });
  isInTouch_.wait(false);
  tell("started");
}

void Supervisor::readLease() {
  char text[64];
  const Int now = monotonicTime();
  const std::string_view line(text, transfer(lease_, O_RDONLY, text, sizeof text));
  // ATTEMPT ORDER COUNT
  Int count = renewals_;
  if (line.size() > attempt_.size() + 3) {
    if (!line.starts_with(attempt_)) raise(SIGKILL);
    order_ = static_cast<Order>(line[attempt_.size() + 1]);
    std::from_chars(&line[attempt_.size() + 3], line.data() + line.size(), count);
    lastRead_ = now;
  }
  if (renewals_.exchange(count) != count) lastRenewal_ = now;
  if (now - lastRenewal_ > 2 * timeout_) raise(SIGKILL);
}

void Supervisor::confirmLease() {
  if (monotonicTime() - lastRead_ > grace) readLease();
}

void Supervisor::keepInTouch() {
  useOwnDescriptors();
  isInTouch_ = true;
  isInTouch_.notify_all();
  // Only rank 0 needs the orders.
  const Int period = isRoot_ ? std::min(timeout_ / 4, 200 * millisecond) : timeout_ / 4;
  Links links;
  for (Int looked = monotonicTime();; std::this_thread::sleep_for(std::chrono::nanoseconds(period))) {
    readLease();
    std::string beat = std::to_string(monotonicTime());
    transfer(alive_, O_WRONLY | O_CREAT, beat.data(), beat.size());
    if (isRoot_) transfer(output_, O_WRONLY, beat.data(), 0);
    if (monotonicTime() - looked < timeout_ / 4) continue;
    looked = monotonicTime();
    const ContextScope scope(Context::Runtime);
    // If the other host has gone altogether, hpdl-run finds that out first.
    if (const int count = links.countSilent(2 * timeout_); count > 0) {
      utsname host{};
      uname(&host);
      std::string line = std::to_string(count) + ' ' + host.nodename + '\n';
      transfer(cut_, O_WRONLY | O_CREAT, line.data(), line.size());
    }
  }
}

void Supervisor::tell(const char *event, long number) {
  if (!isRoot_) return;
  confirmLease();
  struct stat output{};
  const bool isSynced = fsync(outputFd_) == 0 && fstat(outputFd_, &output) == 0;
  const std::string line =
      event + (' ' + std::to_string(number)) + ' ' + std::to_string(output.st_size) + '\n';
  if (!isSynced || write(eventsFd_, line.data(), line.size()) != std::ssize(line) || fsync(eventsFd_) != 0)
    fail({}, "cannot write to " + place_.string() + ": " + std::strerror(errno));
}

void Supervisor::noteStep(Int loop, Int step) {
  char line[48];
  if (isRoot_) [[maybe_unused]]
    const ssize_t count =
        pwrite(stepFd_, line, std::snprintf(line, sizeof line, "%20ld %20ld", loop, step), 0);
}

void Supervisor::noteFailure(int status) const {
  const KeepErrno error;
  char text[8] = "";
  std::to_chars(text, text + sizeof text - 1, status);
  systemCall(SYS_symlinkat, reinterpret_cast<long>(text), AT_FDCWD, reinterpret_cast<long>(status_.c_str()));
}

} // namespace hpdl::checkpoint
