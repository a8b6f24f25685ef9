#include "io/FileChanges.h"

#include "io/Descriptors.h"
#include "io/Relay.h"
#include "io/Rollback.h"
#include "io/Watcher.h"

#include <unistd.h>

namespace hpdl::io {

bool FileChanges::write(int id, std::string_view bytes, off_t offset) {
  const int fd = numberOf(id);
  if (fd < 0) return true;
  const bool isConsole = descriptor(fd).kind == Descriptor::Console;
  if (!isConsole) of(id);
  announceWrite(fd, offset, bytes.size());
  if (isConsole && relay != nullptr && relay->takeOutput(fd, bytes)) {
    rollback::noteOutput(fd, bytes);
    return true;
  }
  while (!bytes.empty()) {
    const ssize_t count = offset == here ? ::write(fd, bytes.data(), bytes.size())
                                         : pwrite(fd, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      descriptor(fd).lateError = errno;
      return isConsole;
    }
    rollback::noteOutput(fd, bytes.substr(0, count));
    bytes.remove_prefix(count);
    if (offset != here) offset += count;
  }
  return true;
}

Answer FileChanges::answer(int id, std::size_t size, off_t offset) {
  const int fd = numberOf(id);
  Answer answer{.bytes = std::string(size, '\0')};
  answer.result = size == 0        ? lseek(fd, 0, SEEK_CUR)
                  : offset == here ? read(fd, answer.bytes.data(), size)
                                   : pread(fd, answer.bytes.data(), size, offset);
  answer.error = errno;
  if (size > 0) answer.bytes.resize(std::max<off_t>(answer.result, 0));
  if (offset == here) rollback::noteInput(fd, answer.bytes);
  return answer;
}

void FileChanges::unread(int id, std::string_view bytes) {
  const int fd = numberOf(id);
  if (fd < 0) return;
  giveBack(fd, bytes);
  rollback::noteUnread(fd, bytes);
}

void FileChanges::move(int id, off_t position, int indicators) {
  const int fd = numberOf(id);
  if (fd < 0) return;
  of(id).moved = true;
  of(id).indicators = indicators;
  if (descriptor(fd).seekable && position != here) lseek(fd, position, SEEK_SET);
}

void FileChanges::close(int id) {
  rollback::noteIrreversible();
  if (numberOf(id) >= 0) of(id).closed = true;
}

} // namespace hpdl::io
