#include "ticket/Files.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <ctime>
#include <dirent.h>
#include <fcntl.h>
#include <map>
#include <memory>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hpdl::ticket {
namespace {

/// A larger file is known by its stamp alone, since a call may read only a little of it.
constexpr off_t mostHashed = off_t{64} << 20;
/// A file that has changed this lately may change again within one tick of its file system's clock.
constexpr std::time_t settlingSeconds = 2;

std::string digitsOf(XXH128_hash_t hash) {
  std::string digits;
  for (const std::uint64_t half : {hash.high64, hash.low64})
    for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[half >> shift & 15U];
  return digits;
}

template <class Take> bool readPieces(const std::string &path, std::size_t from, Take take) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  constexpr std::size_t size = std::size_t{64} << 10;
  const std::unique_ptr<char[]> piece(new char[size]);
  ssize_t count = 0;
  while ((count = pread(fd, piece.get(), size, static_cast<off_t>(from))) > 0 ||
         (count < 0 && errno == EINTR))
    if (count > 0) {
      take(std::string_view(piece.get(), count));
      from += count;
    }
  close(fd);
  return count == 0;
}

std::string hashOfNames(const std::string &folder) {
  std::set<std::string> names;
  if (DIR *entries = opendir(folder.c_str())) {
    while (const dirent *entry = readdir(entries)) names.insert(entry->d_name);
    closedir(entries);
  }
  std::string all;
  for (const std::string &name : names) all += name + '/';
  return hashOfBytes(all);
}

std::string textOf(const timespec &time) {
  return ' ' + std::to_string(time.tv_sec) + '.' + std::to_string(time.tv_nsec);
}

/// All but the hash of a file's contents. The device is left out, since each host numbers it differently.
std::string stampOf(Input::Aspect aspect, const std::string &path, struct stat &status) {
  char target[PATH_MAX];
  const ssize_t length = aspect == Input::Status ? readlink(path.c_str(), target, sizeof target) : 0;
  std::string stamp(target, std::max<ssize_t>(length, 0));
  if (stat(path.c_str(), &status) != 0) {
    status = {};
    return aspect == Input::Size ? "0" : stamp + " absent";
  }
  if (aspect == Input::Size) return std::to_string(status.st_size);
  stamp += ' ' + std::to_string(status.st_mode);
  if (aspect == Input::Contents && S_ISDIR(status.st_mode)) return hashOfNames(path);
  if (aspect == Input::Type || !S_ISREG(status.st_mode)) return stamp;
  stamp += ' ' + std::to_string(status.st_size) + textOf(status.st_mtim);
  return aspect == Input::Status ? stamp
                                 : stamp + textOf(status.st_ctim) + ' ' + std::to_string(status.st_ino);
}

bool isSettled(const struct stat &status) {
  return std::time(nullptr) - status.st_ctim.tv_sec > settlingSeconds;
}

std::string contentsOf(const std::string &path, const std::string &stamp, const struct stat &status) {
  constexpr std::size_t mostKept = 4096;
  static auto *const known = new std::map<std::string, std::string>;
  if (!isSettled(status)) return hashOfFile(path);
  if (known->size() >= mostKept) known->clear();
  const auto [entry, isNew] = known->try_emplace(stamp + path);
  if (isNew) entry->second = hashOfFile(path);
  return entry->second;
}

/// The file is cut to its length last. Another ticket may be reading it, and the call need not have emptied
/// it.
bool writeFile(const Change &change) {
  const bool appends = change.kind == Change::Append;
  const int fd =
      open(change.path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : 0), change.mode);
  if (fd < 0) return false;
  std::string_view rest = change.bytes;
  while (!rest.empty()) {
    const ssize_t count = write(fd, rest.data(), rest.size());
    if (count > 0) rest.remove_prefix(count);
    if (count <= 0 && errno != EINTR) break;
  }
  if (rest.empty() && (appends || ftruncate(fd, std::ssize(change.bytes)) == 0)) return close(fd) == 0;
  const int error = errno;
  close(fd);
  errno = error;
  return false;
}

bool carryOut(const Change &change) {
  const char *path = change.path.c_str();
  if (change.kind == Change::MakeFolder) return mkdir(path, change.mode) == 0 || errno == EEXIST;
  if ((change.kind == Change::Remove || change.kind == Change::Replace) && unlink(path) != 0 &&
      errno != ENOENT)
    return false;
  return change.kind == Change::Remove || writeFile(change);
}

} // namespace

std::string hashOfBytes(std::string_view bytes) { return digitsOf(XXH3_128bits(bytes.data(), bytes.size())); }

std::string hashOfFile(const std::string &path) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  const auto take = [&](std::string_view piece) { XXH3_128bits_update(&state, piece.data(), piece.size()); };
  return readPieces(path, 0, take) ? digitsOf(XXH3_128bits_digest(&state)) : "";
}

std::optional<std::string> readFile(const std::string &path, std::size_t from) {
  std::string bytes;
  if (!readPieces(path, from, [&](std::string_view piece) { bytes += piece; })) return std::nullopt;
  return bytes;
}

Input examine(Input::Aspect aspect, const std::string &path) {
  struct stat status{};
  Input input{aspect, path, stampOf(aspect, path, status), ""};
  if (aspect != Input::Contents || !S_ISREG(status.st_mode)) return input;
  const bool settled = isSettled(status);
  if (!settled || status.st_size <= mostHashed) input.hash = contentsOf(path, input.stamp, status);
  if (!settled) input.stamp.clear();
  return input;
}

const Input *firstChanged(const Inputs &inputs) {
  const auto hasChanged = [](const Input &input) {
    struct stat status{};
    const std::string stamp = stampOf(input.aspect, input.path, status);
    return stamp != input.stamp && (input.hash.empty() || !S_ISREG(status.st_mode) ||
                                    contentsOf(input.path, stamp, status) != input.hash);
  };
  const auto found = std::ranges::find_if(inputs.files, hasChanged);
  return found == inputs.files.end() ? nullptr : &*found;
}

std::string describeVariable(const std::string &name) {
  const char *value = std::getenv(name.c_str());
  return value != nullptr ? name + '=' + hashOfBytes(value) : name;
}

std::string carryOut(const std::vector<Change> &changes) {
  for (const Change &change : changes)
    if (!carryOut(change)) return "cannot write " + change.path + ": " + std::strerror(errno);
  return "";
}

} // namespace hpdl::ticket
