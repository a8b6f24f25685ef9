// The folder that HPDL_CHECKPOINT names. Only rank 0 uses these functions.
#pragma once

#include "checkpoint/FolderLock.h"

#include <optional>

namespace hpdl::checkpoint {

/// 0 if the path is not that of a save.
long numberOf(const std::filesystem::path &save);

class Folder {
public:
  /// Takes the folder for this job, and clears out a run that has finished.
  Folder(std::filesystem::path path, bool isLockedAlready);

  /// The newest comes first.
  std::vector<std::string> saves() const;
  /// Where a save is written until it is complete.
  std::string newDraft() const;
  /// Makes the draft the newest save, and removes all others but `previous`. Returns its path.
  std::string publish(const std::string &draft, const std::string &previous) const;
  void removeAfter(const std::string &save) const;
  void markFinished() const;

private:
  void sync() const;

  std::filesystem::path path_;
  std::optional<FolderLock> lock_;
};

} // namespace hpdl::checkpoint
