#include "checkpoint/Inputs.h"

#include "comm/Packing.h"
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
  for (const platform::LoadedObject &object : platform::loadedObjects())
    if (!object.path.empty() && !object.isSystemLibrary())
      haveLearnt(object.name, sizeAndTime(std::string(object.path)));
}

void Inputs::opening(const std::string &name, int flags) {
  // Hosts differ in these.
  if (name.starts_with("/etc/") || name.starts_with("/run/")) return;
  if ((flags & O_ACCMODE) == O_WRONLY || (flags & O_TRUNC) != 0) return;
  const std::string path = outputs_.pathOf(name), state = sizeAndTime(path);
  const auto [known, isNew] = seen_.try_emplace(name, state);
  if (!isNew && known->second == state) return;
  if (state.empty() || outputs_.hasChanged(name)) return;
  known->second = state;
  news_[name] = isNew ? stampOf(path) : isVolatile;
}

void Inputs::haveRead(int fd, io::Bytes bytes) {
  struct stat status{};
  if (fstat(fd, &status) != 0) return;
  if (isRandomDevice(status)) return haveReading("/dev/urandom", bytes, {});
  if (fd == STDIN_FILENO || !S_ISREG(status.st_mode))
    haveLearnt(fd == STDIN_FILENO ? "standard input" : "the input from a pipe",
               {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
}

void Inputs::haveReading(std::string_view call, io::Bytes result, std::initializer_list<io::Bytes> outputs) {
  std::vector<io::Bytes> parts{result};
  parts.insert(parts.end(), outputs);
  std::size_t size = 0;
  for (const io::Bytes part : parts) size += part.size();
  // A reading of another size is never taken for this one.
  const std::string kind = std::string(call) + ' ' + std::to_string(size);
  std::string &record = now_.readings[kind];
  if (record.size() >= mostReplayed || size > 16 * mostReplayed) return;
  const std::string &earlier = replayed_[kind];
  const bool replays = record.size() + size <= earlier.size();
  for (const io::Bytes part : parts) {
    if (replays) earlier.copy(reinterpret_cast<char *>(part.data()), part.size(), record.size());
    record.append(reinterpret_cast<const char *>(part.data()), part.size());
  }
}

void Inputs::haveLearnt(std::string_view name, std::string_view value) {
  // FNV-1a, since a pipe does not always deliver its bytes in the same pieces.
  std::uint64_t &hash = now_.origins.try_emplace(std::string(name), 0xcbf29ce484222325).first->second;
  for (const char byte : value) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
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

std::string Inputs::changedValue(const Prelude &earlier) const {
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
