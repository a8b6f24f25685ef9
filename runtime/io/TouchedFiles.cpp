#include "io/TouchedFiles.h"

#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "io/Rollback.h"
#include "platform/Process.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <set>
#include <sys/stat.h>

namespace hpdl::io::touched {
namespace {

struct Files {
  /// Absolute paths at which there was nothing, in the order of the calls.
  std::vector<std::filesystem::path> made;
  std::set<std::pair<ino_t, dev_t>> changed;
  std::set<ino_t> read;
  bool lookedUp = false;
};

[[gnu::init_priority(101)]] Files files;
std::atomic<bool> recording = false;

template <class Note> void record(Note note) {
  if (!recording || !inConstruct()) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  const std::scoped_lock lock(journal().mutex());
  note();
}

void noteMissing(int folder, const char *path) {
  std::error_code error;
  const std::filesystem::path base =
      folder == AT_FDCWD ? std::filesystem::current_path(error).string() : platform::pathOf(folder);
  const std::filesystem::path whole = base / path;
  if (whole.is_absolute())
    files.made.push_back(whole);
  else
    rollback::noteIrreversible();
}

/// Collective. Whether any rank has changed a file that was there before, and a second run cannot repeat it.
bool changesStand(bool mayStopEarlier) {
  for (const std::filesystem::path &path : files.made)
    if (struct stat status{}; lstat(path.c_str(), &status) == 0)
      files.changed.erase({status.st_ino, status.st_dev});
  std::vector<ino_t> mine;
  mine.reserve(files.changed.size());
  for (const auto &[inode, device] : files.changed) mine.push_back(inode);

  bool stands = false;
  for (const std::vector<std::byte> &bytes : communicator().allgather(std::as_bytes(std::span(mine))))
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(ino_t)) {
      ino_t inode = 0;
      std::memcpy(&inode, &bytes[at], sizeof inode);
      stands |= mayStopEarlier || files.lookedUp || files.read.contains(inode);
    }
  return anyRank(stands);
}

/// Collective. A folder may hold what another rank has made, so this takes rounds.
bool removeMade() {
  std::ranges::reverse(files.made);
  const auto isRemoved = [](const std::filesystem::path &path) {
    std::error_code error;
    std::filesystem::remove(path, error);
    return !error;
  };
  while (anyRank(std::erase_if(files.made, isRemoved) > 0)) {
  }
  return !anyRank(!files.made.empty());
}

} // namespace

void begin(bool wanted) {
  files = {};
  recording = wanted;
}

void noteOpening(int folder, const char *path, int flags) {
  // freopen can do without a path.
  if (path == nullptr) return flags & O_TRUNC ? rollback::noteIrreversible() : void();
  if (*path == '\0') return;
  record([&] {
    struct stat status{};
    const bool makes = (flags & O_CREAT) != 0;
    if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      if (makes && errno == ENOENT) noteMissing(folder, path);
      return;
    }
    if (makes && (flags & O_EXCL)) return;
    // A symbolic link to nothing makes a file elsewhere.
    if (S_ISLNK(status.st_mode) && fstatat(folder, path, &status, 0) != 0)
      return makes ? rollback::noteIrreversible() : void();
    if (makes || (flags & O_TRUNC)) files.changed.emplace(status.st_ino, status.st_dev);
    if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC)) files.read.insert(status.st_ino);
  });
}

void noteChange(ino_t inode, dev_t device) {
  record([&] { files.changed.emplace(inode, device); });
}

void noteRead(ino_t inode) {
  record([&] { files.read.insert(inode); });
}

void noteLookup() {
  record([] { files.lookedUp = true; });
}

bool takeBack(bool mayStopEarlier, std::span<const ino_t> alsoChanged) {
  for (const ino_t inode : alsoChanged) files.changed.emplace(inode, 0);
  return !changesStand(mayStopEarlier) && removeMade();
}

} // namespace hpdl::io::touched
