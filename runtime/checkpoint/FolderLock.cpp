#include "checkpoint/FolderLock.h"

#include "memory/Abilities.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <thread>

namespace hpdl::checkpoint {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds beat{500};
/// A holder that has missed so many is taken for dead. If it is not, it ends at its next.
constexpr int missedBeats = 10;

/// Each reading opens the file anew, since only that is sure to show what another host has written.
std::string lineIn(const fs::path &path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// The lines of one holder never get shorter, so the file needs no truncation, and is never seen empty.
void renew(const fs::path &path, const std::string &holder, Int count) {
  const std::string line = holder + std::to_string(count) + '\n';
  File(path, O_WRONLY).write(line.data(), std::ssize(line), 0);
}

/// Returns false if another job has it.
bool takeLease(const fs::path &path) {
  const std::string before = lineIn(path), holder = uniqueWord() + ' ';
  for (int k = 0; !before.empty() && k < missedBeats; ++k) {
    std::this_thread::sleep_for(beat);
    if (lineIn(path) != before) return false;
  }
  // Of two jobs that start together, the last to write wins.
  renew(path, holder, 0);
  std::this_thread::sleep_for(beat);
  if (!lineIn(path).starts_with(holder)) return false;
  memory::startOwnThread([=] {
    for (Int count = 1;; ++count, std::this_thread::sleep_for(beat)) {
      if (const std::string line = lineIn(path); !line.empty() && !line.starts_with(holder))
        fail({}, "another job has taken over " + path.parent_path().string());
      renew(path, holder, count);
    }
  });
  return true;
}

fs::path lockIn(const fs::path &folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Refusal("cannot keep checkpoints in " + folder.string() + ": " + error.message());
  return folder / "lock";
}

} // namespace

FolderLock::FolderLock(const fs::path &folder) : file_(lockIn(folder), O_RDWR | O_CREAT) {
  if (file_.error() != 0)
    throw Refusal("cannot keep checkpoints in " + folder.string() + ": " + std::strerror(file_.error()));
  // This kind of lock ends with the process, and its children do not inherit it.
  struct flock whole{};
  whole.l_type = F_WRLCK;
  if (fcntl(file_.fd(), F_SETLK, &whole) == 0) return;
  if (errno == EAGAIN || errno == EACCES || !takeLease(folder / "lock"))
    throw Refusal("another job is using " + folder.string() + "; give each job a folder of its own");
}

} // namespace hpdl::checkpoint
