#include "memory/ScratchFile.h"

#include "base/Failure.h"
#include "evaluate/Memory.h"
#include "memory/Pages.h"

#include <bit>
#include <climits>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace hpdl::memory {
namespace {

constexpr Int pieceSize = Int{64} << 10;
constexpr std::byte zeros[pieceSize] = {};

Int roomFor(Int size) { return static_cast<Int>(std::bit_ceil(static_cast<std::size_t>(size))); }

} // namespace

ScratchFile::ScratchFile(std::string folder) : folder_(std::move(folder)), fd_(create()) {}

void ScratchFile::failed(const std::string &reason) const {
  fail({}, "cannot keep arrays in " + folder_ + ": " + reason +
               "; set HPDL_SCRATCH to a folder with room for them");
}

int ScratchFile::create() const {
  int fd = open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (fd >= 0) return fd;
  // Network file systems have no nameless files.
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%s/hpdl-scratch-XXXXXX", folder_.c_str());
  fd = mkostemp(path, O_CLOEXEC);
  if (fd < 0) failed(std::strerror(errno));
  unlink(path);
  return fd;
}

void ScratchFile::show(Int start, Mapping mapping) const {
  if (mmap(bytesAt(start), mapping.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd_,
           mapping.offset) == MAP_FAILED)
    failed(std::strerror(errno));
}

void ScratchFile::write(int fd, const void *from, Int size, Int offset) const {
  for (Int done = 0; done < size;) {
    const Int count = pwrite(fd, static_cast<const char *>(from) + done, size - done, offset + done);
    if (count < 0 && errno != EINTR) failed(std::strerror(errno));
    done += std::max<Int>(count, 0);
  }
}

void ScratchFile::map(Run addresses, bool keepContents) {
  const std::scoped_lock lock(mutex_);
  const Int room = roomFor(addresses.size());
  Mapping mapping{addresses.size(), 0};
  if (auto node = spare_.extract(room)) {
    mapping.offset = node.mapped().offset;
    node.key() = addresses.begin;
    node.mapped() = mapping;
    mappings_.insert(std::move(node));
  } else {
    const Int alignment = std::min<Int>(room, hugePageSize);
    mapping.offset = ceilDiv(end_, alignment) * alignment;
    end_ = mapping.offset + room;
    if (ftruncate(fd_, end_) != 0) failed(std::strerror(errno));
    mappings_.emplace(addresses.begin, mapping);
  }
  for (Int done = 0; keepContents && done < mapping.size; done += pieceSize)
    if (const Int size = std::min(pieceSize, mapping.size - done);
        std::memcmp(bytesAt(addresses.begin + done), zeros, size) != 0)
      write(fd_, bytesAt(addresses.begin + done), size, mapping.offset + done);
  show(addresses.begin, mapping);
}

void ScratchFile::unmap(Int start) {
  const std::scoped_lock lock(mutex_);
  auto node = mappings_.extract(start);
  if (!node) return;
  const auto [size, offset] = node.mapped();
  // Where there are no holes, it is cheaper to leave that part of the file unused than to fill it with zeros.
  const bool isClear = fallocate(fd_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0;
  node.key() = isClear ? roomFor(size) : 0;
  spare_.insert(std::move(node));
}

void ScratchFile::clear(Int offset, Int size) const {
  if (fallocate(fd_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0) return;
  for (Int done = 0; done < size; done += pieceSize)
    write(fd_, zeros, std::min(pieceSize, size - done), offset + done);
}

void ScratchFile::forEachPart(Run addresses, const Visitor &visit) {
  const std::scoped_lock lock(mutex_);
  auto next = mappings_.upper_bound(addresses.begin);
  if (next != mappings_.begin()) --next;
  for (; next != mappings_.end() && next->first < addresses.end; ++next) {
    const auto &[start, mapping] = *next;
    const Run part = addresses & Run{start, start + mapping.size};
    if (part.empty()) continue;
    if (addresses.begin < part.begin) visit({addresses.begin, part.begin}, -1);
    visit(part, mapping.offset + part.begin - start);
    addresses.begin = part.end;
  }
  if (!addresses.empty()) visit(addresses, -1);
}

void ScratchFile::beforeFork() {
  mutex_.lock();
  childsFd_ = create();
  if (ftruncate(childsFd_, end_) != 0) failed(std::strerror(errno));
  static std::byte piece[pieceSize];
  for (Int at = 0; (at = lseek(fd_, at, SEEK_DATA)) >= 0;)
    for (const Int hole = lseek(fd_, at, SEEK_HOLE); at < hole;) {
      const Int count = pread(fd_, piece, std::min(pieceSize, hole - at), at);
      if (count <= 0) failed(std::strerror(errno));
      if (std::memcmp(piece, zeros, count) != 0) write(childsFd_, piece, count, at);
      at += count;
    }
  if (errno != ENXIO) failed(std::strerror(errno));
}

void ScratchFile::afterFork(bool isChild) {
  if (isChild) {
    dup3(childsFd_, fd_, O_CLOEXEC);
    for (const auto &[start, mapping] : mappings_) show(start, mapping);
  }
  close(childsFd_);
  mutex_.unlock();
}

} // namespace hpdl::memory
