// Passes what the program does outside its process on to the inputs and the outputs.
#pragma once

#include "checkpoint/Children.h"
#include "checkpoint/Inputs.h"
#include "checkpoint/Supervisor.h"
#include "io/Watcher.h"

#include <mutex>

namespace hpdl::checkpoint {

class Witness final : public io::Watcher {
public:
  /// `supervisor` may be null.
  Witness(Inputs &inputs, Outputs &outputs, Children &children, Supervisor *supervisor)
      : inputs_(inputs), outputs_(outputs), children_(children), supervisor_(supervisor) {}

  void opening(int at, const char *path, int flags) override;
  void truncating(const char *path) override;
  void making(int at, const char *path) override;
  void removing(int at, const char *path) override;
  void renaming(int fromAt, const char *from, int toAt, const char *to) override;
  bool makingFolder(int at, const char *path) override;
  void changingStatus(int at, const char *path, bool followsLink) override;
  bool examining(int at, const char *path) override;
  bool listing(int at, const char *path) override;
  std::optional<int> startingProgram(const char *call, const char *command, bool onlyWaits) override;
  void programEnded(const char *command, int status) override;
  void holding(const void *handle, const char *path) override;
  void writing(int fd, off_t offset, std::size_t size) override;
  void haveRead(int fd, io::Bytes bytes) override;
  void haveReading(std::string_view call, io::Bytes result,
                   std::initializer_list<io::Bytes> outputs) override;
  void haveLearnt(std::string_view name, std::string_view value) override;
  void exiting(int status) override;

  /// With which the program is ending; negative if that is not known.
  int status() const { return status_; }
  /// Throws if MPI has a file open for this rank.
  void requireNothingHeld() const;
  /// Whoever else uses the inputs or the outputs holds this.
  std::recursive_mutex &mutex() { return mutex_; }

private:
  template <class Action> void record(Action action);
  template <class Action> void withName(int at, const char *path, bool followLink, Action action);
  /// The same, but without a path `at` is the file itself.
  template <class Action> void withFile(int at, const char *path, bool followLink, Action action);

  Inputs &inputs_;
  Outputs &outputs_;
  Children &children_;
  Supervisor *supervisor_;
  std::map<const void *, std::string> held_;
  std::recursive_mutex mutex_;
  std::atomic<int> status_ = -1;
};

} // namespace hpdl::checkpoint
