#include "checkpoint/OpenFiles.h"

#include "io/Descriptors.h"
#include "io/Stream.h"
#include "platform/Process.h"

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::checkpoint {
namespace {

using io::Descriptor;
using io::Stream;

/// Also those that a `single` opened, which only rank 0 has.
std::vector<Stream> allStreams() {
  const ContextScope scope(Context::Runtime);
  std::vector<Stream> streams;
  Stream::findAll(streams, true);
  return streams;
}

bool writes(int flags) { return (flags & O_ACCMODE) != O_RDONLY; }

/// Whether a later run could not get back what the descriptor holds.
bool isBeyondSaving(int fd, int flags) {
  struct stat status{};
  fstat(fd, &status);
  return fd != STDIN_FILENO && io::descriptor(fd).kind == Descriptor::Shared &&
         ((S_ISREG(status.st_mode) && writes(flags)) || (S_ISFIFO(status.st_mode) && !writes(flags)));
}

/// Whether one is a copy of the other.
bool sharePosition(int one, int other) {
  const off_t position = lseek(one, 0, SEEK_CUR);
  if (position != lseek(other, 0, SEEK_CUR)) return false;
  lseek(one, position + 1, SEEK_SET);
  const bool hasFollowed = lseek(other, 0, SEEK_CUR) != position;
  lseek(one, position, SEEK_SET);
  return hasFollowed;
}

} // namespace

bool flushStreams() {
  bool flushed = true;
  for (Stream &stream : allStreams())
    if (stream.hasOutput()) flushed &= stream.flush();
  return flushed;
}

OpenFiles::OpenFiles(Communicator &comm, const Outputs &outputs) : comm_(comm) {
  if (!comm_.isRoot()) return;
  for (const int fd : platform::openDescriptors()) {
    const std::string path = platform::pathOf(fd);
    const int flags = fcntl(fd, F_GETFL);
    if (const auto name = outputs.nameOfOpen(path); name && io::descriptor(fd).kind != Descriptor::Console)
      entries_.push_back({fd, flags, *name});
    else if (isBeyondSaving(fd, flags))
      throw Refusal("the program has a pipe or a temporary file open (" + path + "), which cannot be saved");
  }
  for (platform::SharedMapping &mapping : platform::sharedMappings())
    if (const auto name = outputs.nameOfOpen(mapping.path)) mappings_.emplace_back(*name, std::move(mapping));
  std::ranges::sort(entries_, {}, [](const Entry &entry) { return std::tie(entry.name, entry.fd); });
}

std::vector<OpenFile> OpenFiles::positions() const {
  std::vector<OpenFile> files;
  const std::vector<Stream> streams = allStreams();
  for (const Entry &entry : entries_) {
    files.push_back({entry.name, lseek(entry.fd, 0, SEEK_CUR), (entry.flags & O_APPEND) != 0});
    for (const Stream &stream : streams)
      if (stream.fd() == entry.fd) {
        files.back().position -= std::ssize(stream.input());
        files.back().indicators |= stream.indicators();
      }
  }
  return files;
}

std::string OpenFiles::firstUnplaced() const {
  for (const Stream &stream : allStreams())
    if (const auto entry = std::ranges::find(entries_, stream.fd(), &Entry::fd);
        entry != entries_.end() && !stream.StreamBuffer::inputCanGoBack(true))
      return entry->name;
  return "";
}

std::vector<std::pair<std::string, std::string>> OpenFiles::holders() const {
  std::vector<std::pair<std::string, std::string>> all;
  const std::vector<Stream> streams = allStreams();
  for (const Entry &entry : entries_) {
    // A filebuf comes after the FILE inside it. If it is opened again, it may get another FILE and
    // descriptor.
    Int holder = entry.fd;
    for (const Stream &stream : streams)
      if (stream.fd() == entry.fd) holder = reinterpret_cast<Int>(stream.address());
    all.emplace_back(entry.name, std::to_string(holder) + ' ' + std::to_string(entry.flags & O_ACCMODE));
  }
  return all;
}

std::vector<std::string> OpenFiles::writable() const {
  std::vector<std::string> names;
  for (const Entry &entry : entries_)
    if (writes(entry.flags)) names.push_back(entry.name);
  for (const auto &[name, mapping] : mappings_)
    if (mapping.writable) names.push_back(name);
  return names;
}

void OpenFiles::requireNoHandles() const {
  const std::vector<Stream> streams = allStreams();
  // HDF5 and netCDF open a file in this way, and the program's own output hardly ever is.
  for (const Entry &entry : entries_)
    if ((entry.flags & O_ACCMODE) == O_RDWR && std::ranges::count(streams, entry.fd, &Stream::fd) == 0)
      throw Refusal("a library has " + entry.name +
                    " open for writing, and its state cannot be saved; open the "
                    "file inside the step, and close it there");
}

void OpenFiles::keepMapped(Outputs &outputs) const {
  for (const auto &[name, mapping] : mappings_)
    if (mapping.writable) outputs.replacing(name, false);
}

bool OpenFiles::sameAs(const std::vector<OpenFile> &others) const {
  return !comm_.isRoot() || std::ranges::equal(entries_, others, {}, &Entry::name, &OpenFile::path);
}

void OpenFiles::reopen(const std::vector<OpenFile> &saved, const Outputs &outputs) const {
  // Copies of one descriptor must go on sharing their position.
  std::map<int, int> originals;
  for (auto copy = entries_.begin(); copy != entries_.end(); ++copy)
    for (auto one = entries_.begin(); one != copy; ++one)
      if (one->name == copy->name && sharePosition(one->fd, copy->fd))
        originals.try_emplace(copy->fd, one->fd);
  struct {
    int id, flags, fd;
  } now{};
  for (std::size_t k = 0; k < saved.size(); ++k) {
    if (comm_.isRoot()) now = {io::descriptor(entries_[k].fd).id, entries_[k].flags, entries_[k].fd};
    comm_.broadcast(io::bytesOf(&now), 0);
    if (!comm_.isRoot() && now.id == 0) continue;
    if (!comm_.isRoot()) now.fd = io::knownDescriptors().at(now.id);
    for (Stream &stream : allStreams())
      if (stream.fd() == now.fd) {
        stream.discard();
        stream.setIndicators(saved[k].indicators);
      }
    if (saved[k].appends >= 0) now.flags = (now.flags & ~O_APPEND) | (saved[k].appends != 0 ? O_APPEND : 0);
    if (now.id != 0) io::descriptor(now.fd).appends = (now.flags & O_APPEND) != 0;
    if (now.id != 0) io::descriptor(now.fd).position = saved[k].position;
    if (now.id != 0 && !io::descriptor(now.fd).real) continue;

    const File file(outputs.pathOf(saved[k].path), now.flags);
    if (file.error() != 0)
      throw Refusal("cannot reopen " + saved[k].path + ": " + std::strerror(file.error()));
    dup3(originals.contains(now.fd) ? originals[now.fd] : file.fd(), now.fd,
         (fcntl(now.fd, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
    lseek(now.fd, saved[k].position, SEEK_SET);
  }
  for (const auto &[name, mapping] : mappings_) {
    const File file(outputs.pathOf(name), mapping.writable ? O_RDWR : O_RDONLY);
    if (mmap(mapping.start, mapping.size, PROT_READ | (mapping.writable ? PROT_WRITE : 0),
             MAP_SHARED | MAP_FIXED, file.fd(), mapping.offset) == MAP_FAILED)
      throw Refusal("cannot map " + name +
                    " again: " + std::strerror(file.error() != 0 ? file.error() : errno));
  }
}

} // namespace hpdl::checkpoint
