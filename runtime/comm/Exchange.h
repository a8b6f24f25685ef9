// Sends and receives a plan's transfers, straight from and into the program's memory.
#pragma once

#include "plan/Moves.h"
#include "profile/Observer.h"

#include <memory>

namespace hpdl {

/// Describes the messages to MPI once, and may then run any number of times.
class Exchange {
public:
  /// `about` tells the observers what buffers carry.
  explicit Exchange(const Transfers &transfers, observe::Name about = {});
  ~Exchange();
  Exchange(const Exchange &) = delete;
  Exchange &operator=(const Exchange &) = delete;

  /// Part of the current world::step. Returns the bytes that this rank received.
  Int run();
  /// The two halves of run(), for an exchange that has messages.
  void post();
  Int wait();

private:
  struct Messages;
  /// Null if there is nothing to do.
  std::unique_ptr<Messages> messages_;
};

} // namespace hpdl
