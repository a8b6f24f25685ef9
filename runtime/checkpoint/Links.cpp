#include "checkpoint/Links.h"

#include "platform/Machine.h"
#include "platform/Process.h"

#include <fcntl.h>
#include <sstream>
#include <sys/syscall.h>

namespace hpdl::checkpoint {
namespace {

using platform::systemCall;

/// The covered calls would take the descriptor for one of the first thread's.
std::string contentsOf(const char *path) {
  std::string text;
  const long fd = systemCall(SYS_openat, AT_FDCWD, reinterpret_cast<long>(path), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return text;
  char piece[4096];
  for (long count = 0; (count = systemCall(SYS_read, fd, reinterpret_cast<long>(piece), sizeof piece)) > 0;)
    text.append(piece, count);
  systemCall(SYS_close, fd);
  return text;
}

} // namespace

int Links::countSilent(Int patience) {
  const Int now = platform::monotonicTime();
  std::map<std::string, Int> still;
  std::istringstream table(contentsOf("/proc/self/net/tcp") + contentsOf("/proc/self/net/tcp6"));
  // Any answer sets the counts of repeated segments and of probes back to 0.
  for (std::string line; std::getline(table, line);)
    if (unsigned long repeats = 0, probes = 0, inode = 0;
        std::sscanf(line.c_str(), "%*s %*s %*s %*s %*s %*s %lx %*s %lu %lu", &repeats, &probes, &inode) ==
            3 &&
        repeats + probes > 0) {
      const std::string socket = "socket:[" + std::to_string(inode) + ']';
      still[socket] = unanswered_.try_emplace(socket, now).first->second;
    }
  unanswered_ = std::move(still);
  // The table has the connections of all processes. Listing the descriptors would take covered calls.
  const std::string status = unanswered_.empty() ? "" : contentsOf("/proc/self/status");
  constexpr std::string_view label = "FDSize:";
  const std::size_t field = status.find(label);
  int count = 0;
  for (long fd = field != std::string::npos ? std::strtol(&status[field + label.size()], nullptr, 10) : 0;
       fd-- > 0;)
    if (const auto found = unanswered_.find(platform::pathOf(static_cast<int>(fd)));
        found != unanswered_.end())
      count += now - found->second > patience;
  return count;
}

} // namespace hpdl::checkpoint
