#include "io/Children.h"

#include "io/Descriptors.h"
#include "io/Ordering.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace hpdl::io {
namespace {

struct Capture {
  int standardFd;
  /// Made for the first child, and kept.
  int file = -1;
  off_t collected = 0;
} captures[] = {{STDOUT_FILENO}, {STDERR_FILENO}};

} // namespace

ChildOutputScope::ChildOutputScope(Call call) {
  if (call.role != Role::Apart || !inConstruct()) return;
  lock_ = std::unique_lock(journal().mutex());
  if (journal().isLive()) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  for (int k = 0; Capture & capture : captures) {
    int &saved = saved_[k++];
    if (descriptor(capture.standardFd).kind == Descriptor::Own) continue;
    if (capture.file < 0) {
      capture.file = keepForRuntime(memfd_create("hpdl", MFD_CLOEXEC));
      fcntl(capture.file, F_SETFL, O_APPEND);
    }
    saved = fcntl(capture.standardFd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(capture.file, capture.standardFd);
  }
}

ChildOutputScope::~ChildOutputScope() {
  if (!lock_) return;
  // The child of a fork keeps the files. The lock belongs to a thread that it does not have.
  if (context() == Context::Alone) {
    lock_.release();
    return;
  }
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  for (int k = 0; const Capture &capture : captures) {
    const int saved = saved_[k++];
    if (saved < 0) continue;
    dup2(saved, capture.standardFd);
    close(saved);
  }
}

void collectChildOutput() {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  const std::scoped_lock lock(journal().mutex());
  for (Capture &capture : captures) {
    char bytes[4096];
    const off_t before = capture.collected;
    for (ssize_t count = 0;
         capture.file >= 0 && (count = pread(capture.file, bytes, sizeof bytes, capture.collected)) > 0;) {
      capture.collected += count;
      writeInOrder(capture.standardFd, {bytes, static_cast<std::size_t>(count)}, here);
    }
    // Gives the memory back, while a child that is still running goes on appending.
    if (capture.collected > before)
      fallocate(capture.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, capture.collected);
  }
}

} // namespace hpdl::io
