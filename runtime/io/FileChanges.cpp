#include "io/FileChanges.h"

#include "io/Descriptors.h"

#include <unistd.h>

namespace hpdl::io {

void FileChanges::write(int id, std::string_view bytes, off_t offset) {
  const int fd = numberOf(id);
  if (fd < 0) return;
  if (descriptor(fd).kind != Descriptor::Console) of(id);
  while (!bytes.empty()) {
    const ssize_t count = offset == here ? ::write(fd, bytes.data(), bytes.size())
                                         : pwrite(fd, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      descriptor(fd).lateError = errno;
      return;
    }
    bytes.remove_prefix(count);
    if (offset != here) offset += count;
  }
}

void FileChanges::move(int id, off_t position, int indicators) {
  const int fd = numberOf(id);
  if (fd < 0) return;
  of(id).moved = true;
  of(id).indicators = indicators;
  if (descriptor(fd).seekable && position != here) lseek(fd, position, SEEK_SET);
}

void FileChanges::close(int id) {
  if (numberOf(id) >= 0) of(id).closed = true;
}

} // namespace hpdl::io
