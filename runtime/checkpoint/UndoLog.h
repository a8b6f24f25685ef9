// How the program's files were at one moment, as far as they have changed since. Every rank adds to one log,
// and of several records about the same thing the first counts. docs/reference/checkpoint-format.md has the
// layout.
#pragma once

#include "checkpoint/Common.h"

#include <filesystem>
#include <map>
#include <optional>
#include <set>

namespace hpdl::checkpoint {

/// Each function throws if it cannot do its work. A name is relative to `home`, or absolute.
class UndoLog {
public:
  struct Record {
    enum Kind : char { Absent = '-', Regular = 'f', Folder = 'd', Link = 'l', Other = '?' } kind = Absent;
    Int length = 0, mode = 0, changed = 0;
    std::string name = {}, target = {};
    /// Negative if they are not known.
    Int owner = -1, group = -1;
  };

  UndoLog(std::filesystem::path home, std::filesystem::path folder);

  // These come before the change.

  enum class Opening { Other, Truncates, GivesUpContents };
  /// Enough to take back a creation, an addition at the end, or a change of the mode, the owner or the time.
  void note(const std::string &name, Opening opening = Opening::Other) { known(name, opening); }
  void keep(const std::string &name, Run bytes);
  /// A file that `isRemoved`, and that nothing can change afterwards, need not be copied.
  void keepAll(const std::string &name, bool isRemoved = false);

  void add(const Record &record, bool mustLast = true) const;
  std::optional<Record> find(const std::string &name) const;

  /// A text that lasts as long as the log.
  void remember(const std::string &key, const std::string &text) const;
  std::optional<std::string> recall(const std::string &key) const;

  /// Puts back only the modes, owners and times, and removes the log.
  void restoreStatuses() const;
  /// Puts all files back, and removes the log. If that is cut short, it can be done again.
  void rollBack() const;
  /// Makes the file anew as it was, from the log and from its present contents, which are in `present`.
  void recreate(const std::string &name, const std::filesystem::path &present) const;

private:
  struct Known {
    Record record;
    std::set<Int> blocks = {};
    bool isWhole = false;
  };

  std::string entryOf(const std::string &name) const;
  Known &known(const std::string &name, Opening opening = Opening::Other);
  bool hasWhole(const std::string &name) const;
  void publish(const std::string &entry, const std::function<bool(File &)> &fill, bool mustLast = true) const;
  /// By their paths, so that a folder comes before what it holds.
  std::map<std::string, Record> records() const;
  void patch(const Record &record, bool mayGrow) const;
  void restore(const Record &record) const;

  std::filesystem::path home_, folder_;
  std::map<std::string, Known> known_;
};

} // namespace hpdl::checkpoint
