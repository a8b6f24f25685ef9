// The programs that the program starts. Nobody hears of what they do, so that can be neither undone nor done
// twice. A run does not go back behind the start of one, and does not start one again before its loop.
#pragma once

#include "checkpoint/Outputs.h"

#include <atomic>
#include <utility>

namespace hpdl::checkpoint {

/// Each rank has its own. The parameters are those of io::Watcher.
class Children {
public:
  /// If the user insists, a program that the first run has not waited for is started again.
  Children(const Outputs &outputs, bool isInsisting) : outputs_(outputs), isInsisting_(isInsisting) {}

  /// The program sees this process id, which is no longer its own.
  void setEarlierId(Int id) { earlierId_ = std::to_string(id); }

  /// Throws if it must not start.
  std::optional<int> starting(const char *call, const char *command, bool onlyWaits);
  void ended(const char *command, int status);
  /// After each save.
  void logBegins();

  /// Whether a run could not resume from the last save, but could from a new one.
  bool wantsSave() const { return wantsSave_; }
  /// A program that a later run would have to start again before this loop, or nothing. It is given once.
  std::string takeUnrepeatable() { return std::exchange(unrepeatable_, {}); }
  /// On rank 0: one that has been running since this save.
  std::optional<std::string> startedSince(long save, const std::string &command) const;

private:
  std::string keyOf(const char *command) const;

  const Outputs &outputs_;
  const bool isInsisting_;
  std::string earlierId_;
  /// How often each command has ended.
  std::map<std::string, int> counts_;
  int recorded_ = 0;
  /// The last that was not waited for at once, and whether a shell has left it running.
  std::string running_, unrepeatable_;
  bool isDetached_ = false;
  std::atomic<bool> wantsSave_ = false;
};

} // namespace hpdl::checkpoint
