#include "checkpoint/Common.h"

#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <random>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hpdl::checkpoint {

void report(const Communicator &comm, const std::string &message) {
  if (comm.isRoot()) printMessage({}, message);
}

std::uint64_t checksum(const void *bytes, Int size, Int seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

std::string uniqueWord() {
  std::random_device source;
  return std::to_string(std::uint64_t{source()} << 32 | source());
}

Int lengthOf(const std::string &path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return -1;
  if (!S_ISREG(status.st_mode)) return S_ISLNK(status.st_mode) ? 0 : -1;
  // NFS asks its server only when a file is opened.
  const File file(path, O_RDONLY);
  return file.error() == 0 ? file.size() : status.st_size;
}

void discardFolder(const std::string &path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  const std::string trash = parent / ("discarded-" + uniqueWord() + ".tmp");
  if (rename(path.c_str(), trash.c_str()) != 0) return;
  File(parent, O_RDONLY).sync();
  std::error_code ignored;
  std::filesystem::remove_all(trash, ignored);
}

File::File(const std::string &path, int flags)
    : fd_(open(path.c_str(), flags | O_CLOEXEC, 0666)), error_(fd_ < 0 ? errno : 0) {}

File::~File() { close(); }

void File::close() {
  if (fd_ >= 0 && ::close(std::exchange(fd_, -1)) != 0 && error_ == 0) error_ = errno;
}

template <class Move> void File::transfer(Int size, Move move) {
  for (Int done = 0; done < size && error_ == 0;) {
    const ssize_t moved = move(done);
    if (moved > 0)
      done += moved;
    else if (moved == 0 || errno != EINTR)
      error_ = moved == 0 ? EIO : errno;
  }
}

void File::read(void *to, Int size, Int offset) {
  transfer(size,
           [&](Int done) { return pread(fd_, static_cast<char *>(to) + done, size - done, offset + done); });
}

void File::write(const void *from, Int size, Int offset) {
  transfer(size, [&](Int done) {
    return pwrite(fd_, static_cast<const char *>(from) + done, size - done, offset + done);
  });
}

void File::sync() {
  if (error_ == 0 && fsync(fd_) != 0) error_ = errno;
}

Int File::size() const {
  struct stat status{};
  return fstat(fd_, &status) == 0 ? status.st_size : 0;
}

} // namespace hpdl::checkpoint
