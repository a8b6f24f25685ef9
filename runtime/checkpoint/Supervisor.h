// A rank's side of its talk with hpdl-run, which goes through files. docs/internals/hpdl-run.md has the
// protocol.
#pragma once

#include "checkpoint/Common.h"

#include <atomic>
#include <filesystem>

namespace hpdl::checkpoint {

class Supervisor {
public:
  static bool isWanted();
  /// Starts this rank's heartbeat, and sends rank 0's standard output to hpdl-run. It lasts as long as the
  /// process.
  explicit Supervisor(int rank);

  /// That of the saves.
  std::string folder() const { return place_.parent_path().parent_path(); }

  enum class Order : char { GoOn = 'g', StopAtNextSave = 'n', Stop = 's' };
  Order order() const { return order_; }
  /// Before any change to a file. Ends the process if hpdl-run has given up on this attempt.
  void confirmLease();

  /// These two do nothing but on rank 0. An event is on the disk on return, with the output before it.
  void tell(const char *event, long number = 0);
  void noteStep(Int loop, Int step);
  /// The program is failing by itself. Safe in a signal's handler.
  void noteFailure(int status) const;

private:
  void readLease();
  void keepInTouch();

  bool isRoot_;
  std::filesystem::path place_;
  std::string attempt_, lease_, alive_, cut_, output_, status_;
  /// In nanoseconds: how long a rank may be silent, and when the lease was last read and last seen to change.
  Int timeout_ = 0;
  std::atomic<Int> lastRead_ = 0, lastRenewal_ = 0, renewals_ = -1;
  std::atomic<Order> order_ = Order::GoOn;
  std::atomic<bool> isInTouch_ = false;
  int outputFd_ = -1, eventsFd_ = -1, stepFd_ = -1;
};

} // namespace hpdl::checkpoint
