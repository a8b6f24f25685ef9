#include "checkpoint/Outputs.h"

#include "io/Descriptors.h"
#include "platform/Process.h"

#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace hpdl::checkpoint {
namespace {

namespace fs = std::filesystem;

/// Negative unless it is a regular file.
Int lengthOf(const std::string &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return -1;
  // NFS asks its server only when a file is opened.
  const File file(path, O_RDONLY);
  return file.error() == 0 ? file.size() : status.st_size;
}

/// Names below the first working folder are relative, so that a run may be moved.
std::string relativeTo(const fs::path &home, const fs::path &path) {
  const fs::path relative = path.lexically_relative(home);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

} // namespace

Outputs::Outputs(Communicator &comm, fs::path folder, std::string run)
    : comm_(comm), home_(fs::current_path()), folder_(std::move(folder)), run_(std::move(run)) {}

void Outputs::opening(int at, const char *given, int flags) {
  std::error_code error;
  const fs::path from = at == AT_FDCWD ? fs::current_path(error) : fs::path(platform::pathOf(at));
  const std::string absolute = from / given;
  for (const char *special : {"/dev/std", "/dev/fd/", "/proc/", "/sys/"})
    if (absolute.starts_with(special)) return;
  const std::string path = fs::weakly_canonical(absolute, error);
  const Int length = lengthOf(path);
  if (path.empty() || path.ends_with(".gcda") ||
      (length < 0 && ((flags & O_CREAT) == 0 || fs::exists(path, error))))
    return;

  const std::string name = relativeTo(home_, path);
  const bool overwrites = (flags & O_TRUNC) != 0;
  const std::scoped_lock lock(mutex_);
  opened_.insert(name);
  if ((flags & O_ACCMODE) == O_RDONLY) return;
  unsynced_.insert(name);
  if (!written_.insert_or_assign(name, !overwrites).second) return;
  // The job may be killed before its next save, and the next run must then know how long the file was.
  File log(folder_ / (run_ + std::to_string(comm_.rank())), O_WRONLY | O_CREAT | O_APPEND);
  const std::string record = '\0' + std::to_string(length) + (overwrites ? " 1 " : " 0 ") + name + '\n';
  log.write(record.data(), std::ssize(record), 0);
  if (overwrites) return;
  log.sync();
  log.close();
  if (log.error() != 0) fail({}, "cannot write to " + folder_.string() + ": " + std::strerror(log.error()));
}

std::optional<std::string> Outputs::nameOf(const std::string &path) const {
  std::string name = relativeTo(home_, path);
  const std::scoped_lock lock(mutex_);
  return opened_.contains(name) ? std::optional(std::move(name)) : std::nullopt;
}

bool Outputs::sync(const std::vector<std::string> &open) {
  const std::scoped_lock lock(mutex_);
  bool synced = true;
  const auto syncFile = [&](int fd) { synced &= fd < 0 || fsync(fd) == 0 || errno == EINVAL; };
  unsynced_.insert(open.begin(), open.end());
  for (const std::string &name : unsynced_) syncFile(File(pathOf(name), O_RDONLY | O_NONBLOCK).fd());
  // Iterations write through their own rank's copy of a descriptor.
  for (const auto &[id, fd] : io::knownDescriptors())
    if (const io::Descriptor &file = io::descriptor(fd); file.real && file.writable && file.seekable)
      syncFile(fd);
  return comm_.unite(!synced) == 0;
}

std::vector<OutputFile> Outputs::save(const std::vector<std::string> &open) {
  const std::scoped_lock lock(mutex_);
  std::string news;
  for (const std::string &name : unsynced_) news += (written_[name] ? '1' : '0') + name + '\0';
  unsynced_ = {open.begin(), open.end()};
  for (const std::vector<std::byte> &piece : comm_.gather(std::as_bytes(std::span(news)), 0)) {
    std::istringstream in({reinterpret_cast<const char *>(piece.data()), piece.size()});
    for (std::string record; std::getline(in, record, '\0');) written_[record.substr(1)] = record[0] == '1';
  }
  std::vector<OutputFile> files;
  if (comm_.isRoot())
    for (const auto &[name, kept] : written_)
      files.push_back({name, lengthOf(pathOf(name)), kept || unsynced_.contains(name)});
  return files;
}

/// Several ranks and runs may have opened a file. It was shortest at the first of those times.
std::map<std::string, Outputs::Original> Outputs::readLogs() const {
  std::map<std::string, Original> originals;
  for (const fs::path &path : fs::directory_iterator(folder_)) {
    std::ifstream log(path.filename().string().starts_with(run_) ? path : "");
    for (std::string record; std::getline(log, record, '\0');) {
      std::istringstream in(record);
      Original found{};
      if (!record.ends_with('\n') || !(in >> found.length >> found.overwritten)) continue;
      record.pop_back();
      Original &known = originals.emplace(record.substr(in.tellg() + std::streamoff(1)), found).first->second;
      known = {std::min(known.length, found.length), known.overwritten || found.overwritten};
    }
  }
  return originals;
}

/// The second is for a file on another file system.
std::array<std::string, 2> Outputs::hidingPlaces(const std::string &name) const {
  const std::string hidden = ".hpdl-aside-" + std::to_string(checksum(name.data(), std::ssize(name)));
  return {folder_ / hidden, fs::path(pathOf(name)).replace_filename(hidden)};
}

bool Outputs::putBack(const std::string &name) const {
  return std::ranges::any_of(hidingPlaces(name), [&](const std::string &place) {
    if (lengthOf(place) < 0) return false;
    fs::create_directories(fs::path(pathOf(name)).parent_path());
    fs::rename(place, pathOf(name));
    return true;
  });
}

void Outputs::setAside(const std::vector<OutputFile> &saved) {
  fs::create_directories(folder_);
  std::map<std::string, Original> originals = readLogs();
  // A run may have been killed before it reached the loop.
  for (const auto &[name, original] : originals) putBack(name);
  for (const OutputFile &file : saved) {
    putBack(file.path);
    if (file.continues && lengthOf(pathOf(file.path)) < file.length)
      throw Refusal(pathOf(file.path) + " had " + std::to_string(file.length) +
                    " bytes at the save, and is now shorter or missing");
  }

  for (const OutputFile &file : saved) {
    written_[file.path] = file.continues;
    const std::string path = pathOf(file.path);
    const auto original = originals.extract(file.path);
    const Int length = lengthOf(path);
    if (length < 0) continue;
    const auto places = hidingPlaces(file.path);
    const std::string &place = rename(path.c_str(), places[0].c_str()) == 0 ? places[0] : places[1];
    if (&place == &places[1]) fs::rename(path, place);
    aside_.push_back(file.path);
    if (!original || original.mapped().length < 0) continue;
    // The code before the loop finds a file where it found one the first time.
    fs::copy_file(place, path);
    fs::resize_file(path, std::min(length, original.mapped().length));
  }
  for (const auto &[name, original] : originals)
    if (original.length < 0 && lengthOf(pathOf(name)) >= 0)
      fs::remove(pathOf(name));
    else if (!original.overwritten && lengthOf(pathOf(name)) > original.length)
      fs::resize_file(pathOf(name), original.length);
}

void Outputs::putBack() {
  for (const std::string &name : std::exchange(aside_, {})) putBack(name);
}

void Outputs::cutBack(const std::vector<OutputFile> &saved) const {
  for (const OutputFile &file : saved)
    if (const std::string path = pathOf(file.path); lengthOf(path) > file.length)
      file.length < 0 ? static_cast<void>(fs::remove(path)) : fs::resize_file(path, file.length);
}

} // namespace hpdl::checkpoint
