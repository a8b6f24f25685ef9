// The files that the program changes, which a resumed run must find as they were at the save. The code before
// the loop must find them as they were at first.
#pragma once

#include "checkpoint/Manifest.h"
#include "checkpoint/UndoLog.h"

#include <array>

namespace hpdl::checkpoint {

class Outputs {
public:
  /// `folder` holds what must outlive a killed job: the undo logs, and the files that are set aside.
  Outputs(Communicator &comm, std::filesystem::path folder);

  /// The name under which a path is saved. Empty if it is not that of a file of the program's.
  std::string nameOf(int at, const char *path, bool followLink) const;
  /// The same for an absolute path, if the program has opened it.
  std::optional<std::string> nameOfOpen(const std::string &path) const;
  std::string pathOf(const std::string &name) const { return home_ / name; }
  bool hasChanged(const std::string &name) const { return written_.contains(name) || first_.find(name); }
  /// Whether a folder is there only because an earlier run has made it, at a point that this one has yet to
  /// reach.
  bool isFolderToCome(const std::string &name) const;

  // On any rank, before the program does these things.
  void opening(const std::string &name, int flags);
  void writing(int fd, off_t offset, std::size_t size);
  void making(const std::string &name);
  void replacing(const std::string &name, bool isRemoved);
  void renaming(const std::string &from, const std::string &to);
  void changingStatus(const std::string &name);
  /// Returns false if the folder is there only because the first run has made it.
  bool makingFolder(const std::string &name);

  /// Collective. Returns whether the files are on the disk. Those in `open` are still being written.
  bool sync(const std::vector<std::string> &open);
  /// Collective, after `sync`. Rank 0 gets the list.
  std::vector<OutputFile> save(const std::vector<std::string> &open);
  /// Collective. Every rank learns which files the others have read.
  void shareReads();
  /// From now on, changes can be undone as far as this save. 0 stands for the start of the first run.
  void logFrom(long save);
  void loopBegins() { isInLoop_ = true; }
  bool isInLoop() const { return isInLoop_; }

  const UndoLog &firstLog() const { return first_; }
  /// Null while the code before the loop is being repeated.
  const UndoLog *recentLog() const { return recent_ ? &*recent_ : nullptr; }

  // The rest is for rank 0.

  /// What the logs since the save remember under this key. Before the first save, only a killed run of the
  /// same command counts.
  std::optional<std::string> recallSince(long save, const std::string &key, const std::string &command) const;

  /// Before the program starts. Undoes what killed runs of this command did after the save, and moves the
  /// files that it lists out of the way of the code before the loop.
  void rollBack(long save, const std::vector<OutputFile> &saved, const std::string &command);
  /// Puts them back as they are.
  void putBack();
  void cutBack(const std::vector<OutputFile> &saved) const;
  void forgetBefore(long save) const;

private:
  std::map<long, std::filesystem::path> logs() const;
  UndoLog logOf(long save) const { return {home_, folder_ / ("undo-" + std::to_string(save))}; }
  void importFormat1(long save, const std::vector<OutputFile> &saved, const std::string &command) const;
  void setAside(const std::vector<OutputFile> &saved);
  std::array<std::string, 2> hidingPlaces(const std::string &name) const;
  bool putBack(const std::string &name) const;
  void noteWritten(const std::string &name, bool continues);

  Communicator &comm_;
  std::filesystem::path home_, folder_;
  /// Since the start of the first run. It keeps the contents only of files that the program has read.
  UndoLog first_;
  /// Since the last save. There is none while the code before the loop is being repeated.
  std::optional<UndoLog> recent_;
  /// The statuses that this code has changed meanwhile, and the folders that it has made again.
  UndoLog repeated_;
  bool isInLoop_ = false;
  std::set<std::string> opened_, read_;
  std::string newlyRead_;
  /// Whether the last opening kept the contents. Rank 0 learns of the other ranks' files at each save.
  std::map<std::string, bool> written_;
  std::set<std::string> unsynced_;
  std::vector<std::string> aside_;
};

} // namespace hpdl::checkpoint
