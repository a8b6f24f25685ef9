#include "checkpoint/Outputs.h"

#include "io/Descriptors.h"
#include "io/Watcher.h"
#include "platform/Process.h"

#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <ranges>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace hpdl::checkpoint {
namespace {

namespace fs = std::filesystem;

/// Names below the first working folder are relative, so that a run may be moved.
std::string relativeTo(const fs::path &home, const fs::path &path) {
  const fs::path relative = path.lexically_relative(home);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

bool isOpenForWriting(const std::string &path) {
  return std::ranges::any_of(platform::openDescriptors(), [&](int fd) {
    return (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY && platform::pathOf(fd) == path;
  });
}

} // namespace

Outputs::Outputs(Communicator &comm, fs::path folder)
    : comm_(comm), home_(fs::current_path()), folder_(std::move(folder)), first_(home_, folder_ / "first"),
      repeated_(home_, folder_ / "repeated") {}

std::string Outputs::nameOf(int at, const char *given, bool followLink) const {
  std::error_code error;
  fs::path path = (at == AT_FDCWD ? fs::current_path(error) : fs::path(platform::pathOf(at))) / given;
  for (const char *special : {"/dev/std", "/dev/fd/", "/proc/", "/sys/"})
    if (path.string().starts_with(special)) return "";
  if (*given == '\0' || path.extension() == ".gcda") return "";
  if (!path.has_filename()) path = path.parent_path();
  const bool isDots = path.filename() == "." || path.filename() == "..";
  path = followLink || isDots ? fs::weakly_canonical(path, error)
                              : fs::weakly_canonical(path.parent_path(), error) / path.filename();
  return error ? "" : relativeTo(home_, path);
}

std::optional<std::string> Outputs::nameOfOpen(const std::string &path) const {
  std::string name = relativeTo(home_, path);
  return opened_.contains(name) ? std::optional(std::move(name)) : std::nullopt;
}

bool Outputs::isFolderToCome(const std::string &name) const {
  std::error_code error;
  if (recent_ || !fs::is_directory(fs::symlink_status(pathOf(name), error))) return false;
  const std::optional<UndoLog::Record> record = first_.find(name);
  return record && record->kind == UndoLog::Record::Absent && !repeated_.recall(name);
}

void Outputs::noteWritten(const std::string &name, bool continues) {
  unsynced_.insert(name);
  written_[name] = continues;
}

void Outputs::opening(const std::string &name, int flags) {
  std::error_code error;
  const bool exists = lengthOf(pathOf(name)) >= 0;
  if (!exists && ((flags & O_CREAT) == 0 || fs::exists(pathOf(name), error))) return;
  if (exists && (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return;
  const bool truncates = (flags & O_TRUNC) != 0;
  opened_.insert(name);
  if (exists && !truncates && (flags & O_ACCMODE) != O_WRONLY && read_.insert(name).second)
    newlyRead_ += name + '\0';
  if ((flags & O_ACCMODE) == O_RDONLY && exists) return;
  // The call is about to fail.
  if (exists && access(pathOf(name).c_str(), W_OK) != 0) return;

  noteWritten(name, !truncates);
  // The results of an earlier job are not worth a copy: a later run would overwrite them at the same point.
  using enum UndoLog::Opening;
  const auto opening = !truncates || (flags & O_EXCL) != 0 ? Other
                       : read_.contains(name)              ? Truncates
                                                           : GivesUpContents;
  first_.note(name, opening);
  if (recent_) recent_->note(name, opening == GivesUpContents && isInLoop_ ? Truncates : opening);
  if (opening == Truncates) first_.keepAll(name);
  if (truncates && recent_) recent_->keepAll(name);
}

void Outputs::writing(int fd, off_t offset, std::size_t size) {
  struct stat status{};
  if (size == 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink == 0) return;
  if (offset < 0) offset = lseek(fd, 0, SEEK_CUR);
  const int flags = fcntl(fd, F_GETFL);
  const bool appends = (flags & O_APPEND) != 0 && size < io::toTheEnd;
  if (offset >= status.st_size || appends || (flags & O_ACCMODE) == O_RDONLY) return;
  const std::string name = relativeTo(home_, platform::pathOf(fd));
  // Only rank 0 hears of what replicated code opens.
  const bool isOwn = opened_.contains(name);
  if (!isOwn && io::descriptor(fd).kind != io::Descriptor::Shared) return;
  const Run bytes{offset, offset + static_cast<Int>(std::min<std::size_t>(size, status.st_size))};
  if (!isOwn || read_.contains(name)) first_.keep(name, bytes);
  if (recent_) recent_->keep(name, bytes);
}

void Outputs::making(const std::string &name) {
  std::error_code error;
  if (fs::exists(fs::symlink_status(pathOf(name), error))) return;
  noteWritten(name, false);
  first_.note(name);
  if (recent_) recent_->note(name);
}

void Outputs::replacing(const std::string &name, bool isRemoved) {
  noteWritten(name, false);
  first_.note(name);
  if (read_.contains(name)) first_.keepAll(name);
  if (recent_) recent_->keepAll(name, isRemoved && !isOpenForWriting(pathOf(name)));
}

void Outputs::renaming(const std::string &from, const std::string &to) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(pathOf(from), error);
  if (from == to || !fs::exists(status) || to.starts_with(from + '/')) return;
  replacing(from, false);
  // The call may still fail, or exchange the two, and then a link would go on changing with the file.
  replacing(to, false);
  if (opened_.contains(from)) opened_.insert(to);
  if (fs::is_directory(status))
    for (const fs::path &inner : fs::directory_iterator(pathOf(from)))
      renaming(from / inner.filename(), to / inner.filename());
}

void Outputs::changingStatus(const std::string &name) {
  std::error_code error;
  if (fs::exists(fs::symlink_status(pathOf(name), error))) (recent_ ? *recent_ : repeated_).note(name);
}

bool Outputs::makingFolder(const std::string &name) {
  const bool isThere = isFolderToCome(name);
  if (!recent_) repeated_.remember(name, "made");
  making(name);
  return !isThere;
}

void Outputs::shareReads() {
  for (const std::vector<std::byte> &piece : comm_.allgather(std::as_bytes(std::span(newlyRead_)))) {
    std::istringstream in({reinterpret_cast<const char *>(piece.data()), piece.size()});
    for (std::string name; std::getline(in, name, '\0');) read_.insert(name);
  }
  newlyRead_.clear();
}

void Outputs::logFrom(long save) { recent_.emplace(logOf(save)); }

bool Outputs::sync(const std::vector<std::string> &open) {
  bool synced = true;
  const auto syncFile = [&](int fd) { synced &= fd < 0 || fsync(fd) == 0 || errno == EINVAL; };
  unsynced_.insert(open.begin(), open.end());
  std::set<fs::path> folders;
  for (const std::string &name : unsynced_) {
    if (lengthOf(pathOf(name)) >= 0) syncFile(File(pathOf(name), O_RDONLY | O_NONBLOCK | O_NOFOLLOW).fd());
    folders.insert(fs::path(pathOf(name)).parent_path());
  }
  for (const fs::path &folder : folders) syncFile(File(folder, O_RDONLY).fd());
  // Iterations write through their own rank's copy of a descriptor.
  for (const auto &[id, fd] : io::knownDescriptors())
    if (const io::Descriptor &file = io::descriptor(fd); file.real && file.writable && file.seekable)
      syncFile(fd);
  return comm_.unite(!synced) == 0;
}

std::vector<OutputFile> Outputs::save(const std::vector<std::string> &open) {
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

std::map<long, fs::path> Outputs::logs() const {
  std::map<long, fs::path> found;
  for (const fs::path &path : fs::directory_iterator(folder_))
    if (long save = 0; std::sscanf(path.filename().c_str(), "undo-%18ld", &save) == 1) found[save] = path;
  return found;
}

std::optional<std::string> Outputs::recallSince(long save, const std::string &key,
                                                const std::string &command) const {
  if (!fs::exists(save == 0 ? folder_ / ("command-" + command) : folder_)) return std::nullopt;
  for (const auto &[number, path] : logs())
    if (auto text = number >= save ? logOf(number).recall(key) : std::nullopt) return text;
  return std::nullopt;
}

void Outputs::forgetBefore(long save) const {
  for (const auto &[number, path] : logs())
    if (number < save) discardFolder(path);
}

/// Each rank had a log of the length that a file had when it opened it, and of whether it overwrote it.
void Outputs::importFormat1(long save, const std::vector<OutputFile> &saved,
                            const std::string &command) const {
  std::map<std::string, std::pair<Int, bool>> originals;
  std::vector<fs::path> paths;
  for (const fs::path &path : fs::directory_iterator(folder_)) {
    if (!path.filename().string().starts_with("log-" + command + '-')) continue;
    std::ifstream log(paths.emplace_back(path));
    for (std::string record; std::getline(log, record, '\0');) {
      std::istringstream in(record);
      std::pair<Int, bool> found;
      if (!record.ends_with('\n') || !(in >> found.first >> found.second)) continue;
      record.pop_back();
      auto &known = originals.emplace(record.substr(in.tellg() + std::streamoff(1)), found).first->second;
      known = {std::min(known.first, found.first), known.second || found.second};
    }
  }
  for (const auto &[name, original] : originals) {
    using Record = UndoLog::Record;
    const auto [length, overwritten] = original;
    const Record record{length < 0 ? Record::Absent : Record::Regular, std::max<Int>(length, 0), 0, 0, name};
    putBack(name);
    first_.add(record);
    if ((length < 0 || !overwritten) && std::ranges::count(saved, name, &OutputFile::path) == 0)
      logOf(save).add(record);
  }
  for (const fs::path &path : paths) fs::remove(path);
}

void Outputs::rollBack(long save, const std::vector<OutputFile> &saved, const std::string &command) {
  // Only a run of the same command may undo what a killed one has done before its first save.
  const fs::path mark = folder_ / ("command-" + command);
  if (save == 0 && !fs::exists(mark)) {
    for (const auto &[number, path] : fs::exists(folder_) ? logs() : decltype(logs())()) discardFolder(path);
    discardFolder(folder_ / "first");
  }
  fs::create_directories(folder_);
  for (const fs::path &path : fs::directory_iterator(folder_))
    if (path.extension() == ".tmp" || (path.filename().string().starts_with("command-") && path != mark))
      fs::remove_all(path);
  File(mark, O_WRONLY | O_CREAT).sync();
  importFormat1(save, saved, command);

  // A run may have been killed before it reached the loop.
  repeated_.restoreStatuses();
  const fs::path list = folder_ / "aside";
  std::ifstream names(list);
  for (std::string name; std::getline(names, name, '\0');) putBack(name);
  const std::map<long, fs::path> all = logs();
  for (const long number : all | std::views::keys | std::views::reverse)
    if (number >= save) logOf(number).rollBack();
  if (save == 0) return first_.rollBack();

  std::string text;
  for (const OutputFile &file : saved) text += file.path + '\0';
  File file(list, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(text.data(), std::ssize(text), 0);
  file.sync();
  setAside(saved);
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
  for (const OutputFile &file : saved)
    if (file.continues && lengthOf(pathOf(file.path)) < file.length)
      throw Refusal(pathOf(file.path) + " had " + std::to_string(file.length) +
                    " bytes at the save, and is now shorter or missing");

  for (const OutputFile &file : saved) {
    written_[file.path] = file.continues;
    const std::string path = pathOf(file.path);
    const auto places = hidingPlaces(file.path);
    const bool exists = lengthOf(path) >= 0;
    const std::string &place =
        !exists || rename(path.c_str(), places[0].c_str()) == 0 ? places[0] : places[1];
    if (&place == &places[1]) fs::rename(path, place);
    if (exists) aside_.push_back(file.path);
    if (!fs::exists(path)) first_.recreate(file.path, place);
  }
}

void Outputs::putBack() {
  if (comm_.isRoot()) repeated_.restoreStatuses();
  for (const std::string &name : std::exchange(aside_, {})) putBack(name);
}

void Outputs::cutBack(const std::vector<OutputFile> &saved) const {
  for (const OutputFile &file : saved)
    if (const std::string path = pathOf(file.path); lengthOf(path) > file.length)
      file.length < 0 ? static_cast<void>(fs::remove(path)) : fs::resize_file(path, file.length);
}

} // namespace hpdl::checkpoint
