#include "checkpoint/Inputs.h"

#include "comm/Packing.h"
#include "io/Watcher.h"
#include "platform/Objects.h"
#include "platform/Process.h"

#include <fcntl.h>
#include <sstream>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <utility>

namespace hpdl::checkpoint {
namespace {

/// Of each kind of reading. Later ones are not replayed.
constexpr std::size_t mostReplayed = std::size_t{64} << 10;
/// A larger file is known by its size and time.
constexpr Int mostHashed = Int{64} << 20;
/// Stands for a file that has changed while the program ran, and so may change again.
constexpr const char *isVolatile = "changing";

std::string sizeAndTime(const std::string &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return std::to_string(status.st_size) + ' ' + std::to_string(status.st_mtim.tv_sec) + '.' +
         std::to_string(status.st_mtim.tv_nsec);
}

/// Empty if it cannot be read.
std::string stampOf(const std::string &path) {
  const Int length = lengthOf(path);
  if (length < 0 || length > mostHashed) return sizeAndTime(path);
  File file(path, O_RDONLY);
  std::vector<char> buffer(std::min(length, Int{1} << 20));
  std::uint64_t sum = 0;
  for (Int done = 0; done < length; done += std::ssize(buffer)) {
    const Int size = std::min(std::ssize(buffer), length - done);
    file.read(buffer.data(), size, done);
    sum += checksum(buffer.data(), size, done);
  }
  return file.error() == 0 ? std::to_string(length) + " #" + std::to_string(sum) : "";
}

/// FNV-1a, since a pipe does not always deliver its bytes in the same pieces.
constexpr std::uint64_t emptyHash = 0xcbf29ce484222325;
std::uint64_t extended(std::uint64_t hash, std::string_view bytes) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// Hosts differ in these, so they are origins and not input files.
bool isOfHost(std::string_view path) {
  return path.starts_with("/etc/") || path.starts_with("/run/") || path.starts_with("/proc/") ||
         path.starts_with("/sys/");
}

bool isRandomDevice(const struct stat &status) {
  return S_ISCHR(status.st_mode) && (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

} // namespace

Inputs::Inputs(Communicator &comm, const Outputs &outputs, const char *units)
    : comm_(comm), outputs_(outputs) {
  if (!comm.isRoot()) return;
  std::istringstream lines(units != nullptr ? units : "");
  for (std::string hash, name; std::getline((lines >> hash).ignore(), name);) now_.units[hash] = name;
  if (now_.units.erase("?") != 0) haveLearnt("the executable", stampOf(platform::executablePath()));
  if (const auto unheard = now_.units.extract("!")) haveLearntOnce("the result of " + unheard.mapped());
  if (platform::programNames("getcwd")) haveLearnt("the current folder", outputs.pathOf(""));
  if (platform::programNames("getuid") || platform::programNames("geteuid"))
    haveLearnt("the user", std::to_string(getuid()));
  if (std::ranges::any_of(std::array{"sysconf", "get_nprocs", "_ZNSt6thread20hardware_concurrencyEv"},
                          platform::programNames))
    haveLearnt("the number of processors", std::to_string(sysconf(_SC_NPROCESSORS_ONLN)));
  for (const platform::LoadedObject &object : platform::loadedObjects())
    if (!object.path.empty() && !object.isSystemLibrary())
      haveLearnt(object.name, sizeAndTime(std::string(object.path)));
}

void Inputs::opening(const std::string &name, int flags) {
  if (isOfHost(name) || (flags & O_ACCMODE) == O_WRONLY || (flags & O_TRUNC) != 0) return;
  const std::string path = outputs_.pathOf(name), state = sizeAndTime(path);
  const auto [known, isNew] = seen_.try_emplace(name, state);
  if (!isNew && known->second == state) return;
  if (outputs_.hasChanged(name)) return;
  if ((flags & O_CREAT) == 0) haveLearnt("the presence of " + name, state.empty() ? "no" : "yes");
  if (state.empty()) return;
  known->second = state;
  news_[name] = isNew ? stampOf(path) : isVolatile;
}

void Inputs::examining(const std::string &name) {
  const std::string origin = "the status of " + name, path = outputs_.pathOf(name);
  if (now_.origins.contains(origin) || outputs_.hasChanged(name)) return;
  struct stat status{};
  std::error_code error;
  stat(path.c_str(), &status);
  haveLearnt(origin, std::to_string(status.st_mode) + ' ' + sizeAndTime(path) +
                         std::filesystem::read_symlink(path, error).string());
}

void Inputs::listing(const std::string &name) {
  namespace fs = std::filesystem;
  const std::string origin = "the list of the folder " + name;
  if (now_.origins.contains(origin)) return;
  std::string names;
  std::error_code error;
  for (const fs::path &path : fs::directory_iterator(outputs_.pathOf(name), error))
    names += path.filename().string() + '/';
  haveLearnt(origin, names);
}

void Inputs::haveRead(int fd, io::Bytes bytes) {
  struct stat status{};
  if (fstat(fd, &status) != 0) return;
  if (isRandomDevice(status)) return haveReading("/dev/urandom", bytes, {});
  const std::string name = fd == STDIN_FILENO        ? "standard input"
                           : S_ISREG(status.st_mode) ? platform::pathOf(fd)
                                                     : "the input from a pipe";
  if (name.starts_with('/') && !isOfHost(name)) return;
  // It may have this process's id in it.
  std::uint64_t &hash =
      now_.origins.try_emplace(name.starts_with("/proc/") ? "/proc" : name, emptyHash).first->second;
  hash = extended(hash, {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
}

void Inputs::haveReading(std::string_view call, io::Bytes result, std::initializer_list<io::Bytes> outputs) {
  std::vector<io::Bytes> parts{result};
  parts.insert(parts.end(), outputs);
  std::size_t size = 0;
  for (const io::Bytes part : parts) size += part.size();
  // A reading of another size is never taken for this one.
  const std::string kind = std::string(call) + ' ' + std::to_string(size);
  std::string &record = now_.readings[kind];
  if (record.size() >= mostReplayed || size > 16 * mostReplayed) {
    if (unrepeatable_.empty())
      haveLearntOnce("the result of " + std::string(call.substr(0, call.find_first_of("0123456789"))));
    return;
  }
  const std::string &earlier = replayed_[kind];
  const bool replays = record.size() + size <= earlier.size();
  for (const io::Bytes part : parts) {
    if (replays) earlier.copy(reinterpret_cast<char *>(part.data()), part.size(), record.size());
    record.append(reinterpret_cast<const char *>(part.data()), part.size());
  }
}

void Inputs::haveLearnt(std::string_view name, std::string_view value) {
  now_.origins.try_emplace(std::string(name), extended(emptyHash, value));
}

void Inputs::replay(const Prelude &earlier, bool isInsisting) {
  if (!comm_.isRoot()) return;
  replayed_ = earlier.readings;
  if (!isInsisting) now_.files = earlier.files;
}

std::string Inputs::changedSource(const Prelude &earlier) const {
  // A file is missing from a list if the link could not read it, which says nothing.
  const auto isGone = [&](const auto &unit) { return !now_.units.contains(unit.first); };
  if (std::ranges::none_of(earlier.units, isGone)) return "";
  for (const auto &[hash, name] : now_.units)
    if (!earlier.units.contains(hash)) return name;
  return "";
}

std::string Inputs::changedFile(const Prelude &earlier) const {
  // If a file is gone, the program finds that out for itself, or has no more use for it.
  for (const auto &[name, stamp] : earlier.files)
    if (stamp != isVolatile && !stamp.empty())
      if (const std::string now = stampOf(outputs_.pathOf(name)); !now.empty() && now != stamp) return name;
  return "";
}

void Inputs::loopBegins(std::map<std::string, Digest> values) {
  if (comm_.unite(io::hasReadApart) != 0)
    haveLearntOnce("the time or the random number that an iteration has read");
  Writer letter;
  for (const auto &[name, hash] : comm_.isRoot() ? decltype(now_.origins)() : now_.origins) {
    letter.putBytes(name);
    letter.put(hash);
  }
  for (const std::vector<std::byte> &piece : comm_.gather(std::as_bytes(std::span(letter.bytes)), 0))
    for (Reader in({reinterpret_cast<const char *>(piece.data()), piece.size()}); !in.atEnd();) {
      const std::string name(in.getBytes());
      now_.origins.try_emplace(name, in.get<std::uint64_t>());
    }
  replayed_.clear();
  atLoop_ = now_;
  atLoop_.values = std::move(values);
}

std::string Inputs::changedOrigin(const Prelude &earlier) const {
  for (const auto &[name, hash] : earlier.origins)
    if (const auto now = atLoop_.origins.find(name); now != atLoop_.origins.end() && now->second != hash)
      return name;
  return "";
}

std::string Inputs::changedValue(const Prelude &earlier, const std::string &unhashed) const {
  constexpr int mostNames = 4;
  const std::string origin = changedOrigin(earlier);
  std::string names;
  int count = 0;
  for (const auto &[name, then] : earlier.values) {
    const auto found = atLoop_.values.find(name);
    if (found == atLoop_.values.end()) continue;
    const Digest &now = found->second;
    // A difference that leftovers or rounding may explain counts only if something else may explain it too.
    const bool counts = !origin.empty() || (then.exact && now.exact && now.bytes == then.bytes);
    if (counts && (now.bytes != then.bytes || now.hash != then.hash) && ++count <= mostNames)
      names += (count > 1 ? ", '" : "'") + name + "'";
  }
  if (count > mostNames) names += " and others";
  if (count == 0 && !origin.empty() && !unhashed.empty())
    return "'" + unhashed + "', for all that can be told, since " + origin + " has changed";
  return count == 0 || origin.empty() ? names : names + ", perhaps because " + origin + " has changed";
}

const Prelude &Inputs::prelude() {
  Writer letter;
  for (const auto &[name, stamp] : std::exchange(news_, {})) {
    letter.putBytes(name);
    letter.putBytes(stamp);
  }
  for (const std::vector<std::byte> &piece : comm_.gather(std::as_bytes(std::span(letter.bytes)), 0))
    for (Reader in({reinterpret_cast<const char *>(piece.data()), piece.size()}); !in.atEnd();) {
      const std::string name(in.getBytes()), stamp(in.getBytes());
      if (const auto [known, isNew] = now_.files.try_emplace(name, stamp); known->second != stamp)
        known->second = isVolatile;
    }
  atLoop_.files = now_.files;
  return atLoop_;
}

} // namespace hpdl::checkpoint
