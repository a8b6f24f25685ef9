#include "checkpoint/Witness.h"

#include "platform/Process.h"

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

template <class Action> void Witness::withFile(int at, const char *path, bool followLink, Action action) {
  if (path != nullptr && *path != '\0') return withName(at, path, followLink, action);
  if (const std::string own = at > STDERR_FILENO ? platform::pathOf(at) : ""; own.starts_with('/'))
    withName(AT_FDCWD, own.c_str(), false, action);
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

void Witness::changingStatus(int at, const char *path, bool followsLink) {
  withFile(at, path, followsLink, [&](const std::string &name) { outputs_.changingStatus(name); });
}

bool Witness::examining(int at, const char *path) {
  bool isHidden = false;
  withFile(at, path, false, [&](const std::string &name) {
    isHidden = path != nullptr && *path != '\0' && outputs_.isFolderToCome(name);
    if (!isHidden) inputs_.examining(name);
  });
  return !isHidden;
}

bool Witness::listing(int at, const char *path) {
  bool isHidden = false;
  withName(at, path, true, [&](const std::string &name) {
    isHidden = outputs_.isFolderToCome(name);
    if (!isHidden) inputs_.listing(name);
  });
  return !isHidden;
}

std::optional<int> Witness::startingProgram(const char *call, const char *command, bool onlyWaits) {
  if (supervisor_ != nullptr) supervisor_->confirmLease();
  const std::scoped_lock lock(mutex_);
  try {
    return children_.starting(call, command, onlyWaits);
  } catch (const std::exception &problem) {
    outputs_.putBack();
    if (supervisor_ != nullptr) supervisor_->tell("refused");
    fail({}, problem.what());
  }
}

void Witness::programEnded(const char *command, int status) {
  record([&] { children_.ended(command, status); });
}

void Witness::holding(const void *handle, const char *path) {
  record([&] {
    held_.erase(handle);
    if (path != nullptr) held_[handle] = path;
  });
}

void Witness::requireNothingHeld() const {
  if (!held_.empty())
    throw Refusal("MPI has " + held_.begin()->second +
                  " open, and its state cannot be saved; open the file inside the step, and close it there");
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
