#include "io/TouchedFiles.h"

#include "io/Descriptors.h"
#include "io/OpenedFiles.h"
#include "io/Ordering.h"
#include "io/Rollback.h"
#include "platform/Process.h"

#include <algorithm>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <map>
#include <ranges>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::io::touched {
namespace {

/// A rank keeps so many bytes of old files.
constexpr off_t mostKept = off_t{256} << 20;

struct Backup {
  std::filesystem::path path;
  std::string contents;
};

struct Files {
  /// Absolute paths at which there was nothing, in the order of the calls.
  std::vector<std::filesystem::path> made;
  /// The first chunk that has made each of those, or would have if another rank had not been quicker.
  std::map<std::filesystem::path, std::int64_t> wanted;
  std::set<std::pair<ino_t, dev_t>> changed;
  std::set<ino_t> read;
  std::map<std::pair<ino_t, dev_t>, Backup> backups;
  off_t kept = 0;
  bool lookedUp = false, keepsContents = false;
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

/// Empty if it is not known.
std::filesystem::path absolute(int folder, const char *path) {
  std::error_code error;
  const std::filesystem::path base =
      folder == AT_FDCWD ? std::filesystem::current_path(error).string() : platform::pathOf(folder);
  return (base / path).is_absolute() ? base / path : std::filesystem::path();
}

bool keepContents(const std::filesystem::path &path, const struct stat &status) {
  files.kept += status.st_size;
  if (files.kept > mostKept) return false;
  std::string contents(status.st_size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), status.st_size)) return false;
  files.backups.try_emplace({status.st_ino, status.st_dev}, path, std::move(contents));
  return true;
}

/// Returns false if what the call does could not be taken back.
bool noteOpening(int folder, const char *path, int flags) {
  struct stat status{};
  const bool makes = (flags & O_CREAT) != 0;
  if (makes) files.wanted.try_emplace(absolute(folder, path), opened::currentChunk());
  if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return !makes || errno != ENOENT || !files.made.emplace_back(absolute(folder, path)).empty();
  if (makes && (flags & O_EXCL)) return true;
  // A symbolic link to nothing makes a file elsewhere.
  if (S_ISLNK(status.st_mode) && fstatat(folder, path, &status, 0) != 0) return !makes;
  if (!S_ISREG(status.st_mode)) return true;

  const int access = flags & O_ACCMODE;
  if (access != O_WRONLY && !(flags & O_TRUNC)) files.read.insert(status.st_ino);
  // OpenedFiles.cpp takes back what iterations append.
  const bool appends = (flags & O_APPEND) && !journal().isRootOnly();
  if (!(flags & O_TRUNC) && (access == O_RDONLY || appends)) return true;
  const std::pair key{status.st_ino, status.st_dev};
  // A file that is changed only in part is likely to be changed by other ranks too.
  if (files.keepsContents && !files.changed.contains(key) &&
      !((flags & O_TRUNC) && keepContents(absolute(folder, path), status)))
    return false;
  files.changed.insert(key);
  return true;
}

/// Collective.
std::multiset<ino_t> ofAllRanks(const std::vector<ino_t> &mine) {
  std::multiset<ino_t> all;
  for (const std::vector<std::byte> &bytes : communicator().allgather(std::as_bytes(std::span(mine)))) {
    std::vector<ino_t> inodes(bytes.size() / sizeof(ino_t));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(inodes)).begin());
    all.insert(inodes.begin(), inodes.end());
  }
  return all;
}

/// Collective. A file is there once for each rank that has changed it.
std::multiset<ino_t> changedByAll() {
  const auto inodes = std::views::keys(files.changed);
  return ofAllRanks({inodes.begin(), inodes.end()});
}

/// An iteration that was left halfway may still have a file open, with text in its buffer.
void silenceLeftovers() {
  for (const int fd : platform::openDescriptors()) {
    struct stat status{};
    if (descriptor(fd).kind != Descriptor::Own || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY ||
        fstat(fd, &status) != 0 || !files.backups.contains({status.st_ino, status.st_dev}))
      continue;
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup3(nothing, fd, O_CLOEXEC);
    close(nothing);
  }
}

/// Collective. Where two ranks have changed a file, either copy may hold the other's changes.
void restoreContents() {
  const std::multiset<ino_t> changed = changedByAll();
  if (!files.backups.empty()) silenceLeftovers();
  for (const auto &[key, backup] : files.backups)
    if (files.changed.contains(key) && changed.count(key.first) == 1 &&
        std::ofstream(backup.path, std::ios::binary) << backup.contents << std::flush)
      files.changed.erase(key);
}

/// Collective. Whether any rank has changed a file that was there before, and a second run cannot repeat it.
bool changesStand(bool mayStopEarlier, std::span<const ino_t> writtenInOrder) {
  std::vector<ino_t> mine;
  for (const std::filesystem::path &path : files.made)
    if (struct stat status{}; lstat(path.c_str(), &status) == 0) mine.push_back(status.st_ino);
  const std::multiset<ino_t> made = ofAllRanks(mine);
  std::erase_if(files.changed, [&](const auto &file) { return made.contains(file.first); });
  restoreContents();
  std::multiset<ino_t> changed = changedByAll();
  if (mayStopEarlier && !changed.empty()) return true;
  changed.merge(ofAllRanks({writtenInOrder.begin(), writtenInOrder.end()}));
  return anyRank(
      std::ranges::any_of(changed, [](ino_t inode) { return files.lookedUp || files.read.contains(inode); }));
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

void begin(bool wanted, bool expected) {
  files = {};
  files.keepsContents = expected;
  recording = wanted;
}

bool allowOpening(int folder, const char *path, int flags) {
  // freopen can do without a path.
  bool reversible = path != nullptr || !(flags & O_TRUNC);
  if (path != nullptr && *path != '\0') record([&] { reversible = noteOpening(folder, path, flags); });
  return reversible || rollback::allowIrreversible();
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

void removeLater(int ender) {
  std::int64_t last = opened::currentChunk();
  communicator().broadcast(std::as_writable_bytes(std::span(&last, 1)), ender);
  const auto inodeOf = [](const std::filesystem::path &path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
  };
  std::vector<ino_t> mine;
  for (const auto &[path, chunk] : files.wanted)
    if (chunk <= last) mine.push_back(inodeOf(path));
  const std::multiset<ino_t> staying = ofAllRanks(mine);
  std::erase_if(files.made,
                [&](const std::filesystem::path &path) { return staying.contains(inodeOf(path)); });
  removeMade();
}

bool takeBack(bool mayStopEarlier, std::span<const ino_t> writtenInOrder) {
  return !changesStand(mayStopEarlier, writtenInOrder) && removeMade();
}

} // namespace hpdl::io::touched
