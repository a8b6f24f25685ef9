// Keeps a second job out of a checkpoint folder.
#pragma once

#include "checkpoint/Common.h"

#include <filesystem>

namespace hpdl::checkpoint {

/// It holds until the process ends. Where the file system has no locks, a thread keeps changing the file
/// `lock` instead, and a newcomer watches that for a while.
class FolderLock {
public:
  explicit FolderLock(const std::filesystem::path &folder);

private:
  File file_;
};

} // namespace hpdl::checkpoint
