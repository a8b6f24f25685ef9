#include "checkpoint/Witness.h"

#include <fcntl.h>
#include <unistd.h>

namespace hpdl::checkpoint {

/// A change that could not be undone would spoil every save, so the job ends before it.
template <class Action> void Witness::record(Action action) {
  try {
    if (supervisor_ != nullptr) supervisor_->confirmLease();
    const std::scoped_lock lock(mutex_);
    action();
    // The change itself comes next.
    if (supervisor_ != nullptr) supervisor_->confirmLease();
  } catch (const std::exception &problem) {
    fail({}, std::string("cannot keep what the program is about to overwrite: ") + problem.what());
  }
}

template <class Action> void Witness::withName(int at, const char *path, bool followLink, Action action) {
  record([&] {
    if (const std::string name = path ? outputs_.nameOf(at, path, followLink) : ""; !name.empty())
      action(name);
  });
}

void Witness::opening(int at, const char *path, int flags) {
  withName(at, path, true, [&](const std::string &name) {
    inputs_.opening(name, flags);
    outputs_.opening(name, flags);
  });
}

void Witness::truncating(const char *path) {
  withName(AT_FDCWD, path, true, [&](const std::string &name) { outputs_.replacing(name, false); });
}

void Witness::making(int at, const char *path) {
  withName(at, path, false, [&](const std::string &name) { outputs_.making(name); });
}

void Witness::removing(int at, const char *path) {
  withName(at, path, false, [&](const std::string &name) {
    const std::filesystem::path full = outputs_.pathOf(name);
    // Otherwise the call is about to fail.
    if (faccessat(AT_FDCWD, full.c_str(), F_OK, AT_SYMLINK_NOFOLLOW) == 0 &&
        access(full.parent_path().c_str(), W_OK) == 0)
      outputs_.replacing(name, true);
  });
}

void Witness::renaming(int fromAt, const char *from, int toAt, const char *to) {
  withName(fromAt, from, false, [&](const std::string &old) {
    withName(toAt, to, false, [&](const std::string &name) { outputs_.renaming(old, name); });
  });
}

bool Witness::makingFolder(int at, const char *path) {
  bool isNeeded = true;
  withName(at, path, false, [&](const std::string &name) { isNeeded = outputs_.makingFolder(name); });
  return isNeeded;
}

void Witness::writing(int fd, off_t offset, std::size_t size) {
  record([&] { outputs_.writing(fd, offset, size); });
}

void Witness::haveRead(int fd, io::Bytes bytes) {
  record([&] { inputs_.haveRead(fd, bytes); });
}

void Witness::haveReading(std::string_view call, io::Bytes result, std::initializer_list<io::Bytes> outputs) {
  record([&] { inputs_.haveReading(call, result, outputs); });
}

void Witness::haveLearnt(std::string_view name, std::string_view value) {
  record([&] { inputs_.haveLearnt(name, value); });
}

void Witness::exiting(int status) {
  status_ = status & 0xff;
  if (supervisor_ != nullptr && status_ != 0) supervisor_->noteFailure(status_);
}

} // namespace hpdl::checkpoint
