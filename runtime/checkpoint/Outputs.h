// The files that the program writes, which a resumed run must find as they were at the save.
#pragma once

#include "checkpoint/Common.h"
#include "checkpoint/Manifest.h"

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>

namespace hpdl::checkpoint {

class Outputs {
public:
  /// `folder` holds what must outlive a killed job: the logs of `run`, and the files that are set aside.
  Outputs(Communicator &comm, std::filesystem::path folder, std::string run);

  /// On any rank and thread, before the program opens a file.
  void opening(int at, const char *path, int flags);
  /// The name under which an absolute path is saved, if the program has opened it.
  std::optional<std::string> nameOf(const std::string &path) const;
  std::string pathOf(const std::string &name) const { return home_ / name; }

  /// Collective. Returns whether the files are on the disk. Those in `open` are still being written.
  bool sync(const std::vector<std::string> &open);
  /// Collective, after `sync`. Rank 0 gets the list.
  std::vector<OutputFile> save(const std::vector<std::string> &open);

  // The rest is for rank 0.

  /// Before the program starts: undoes what killed runs wrote to other files than `saved`, and moves those
  /// out of the way of the code before the loop.
  void setAside(const std::vector<OutputFile> &saved);
  /// Puts them back as they are.
  void putBack();
  void cutBack(const std::vector<OutputFile> &saved) const;

private:
  struct Original {
    Int length;
    bool overwritten;
  };
  std::map<std::string, Original> readLogs() const;
  std::array<std::string, 2> hidingPlaces(const std::string &name) const;
  bool putBack(const std::string &name) const;

  Communicator &comm_;
  std::filesystem::path home_, folder_;
  std::string run_;
  mutable std::mutex mutex_;
  std::set<std::string> opened_;
  /// Whether the last opening kept the contents. Rank 0 learns of the other ranks' files at each save.
  std::map<std::string, bool> written_;
  std::set<std::string> unsynced_;
  std::vector<std::string> aside_;
};

} // namespace hpdl::checkpoint
