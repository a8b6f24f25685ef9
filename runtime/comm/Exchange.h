// Sends and receives a plan's transfers, straight from and into the program's memory.
#pragma once

#include "base/Observer.h"
#include "comm/Communicator.h"
#include "plan/Moves.h"

namespace hpdl {

inline Ranks ranksOf(const Communicator &comm) { return {comm.rank(), comm.size()}; }

/// Describes the messages to the back end once, and may then run any number of times.
class Exchange {
public:
  /// Tells the observers what the part that starts at an address carries.
  using Namer = std::function<observe::Name(Address)>;

  Exchange();
  Exchange(Communicator &comm, const Transfers &transfers, const Namer &nameOf = {});
  ~Exchange();
  Exchange(Exchange &&) noexcept;
  Exchange &operator=(Exchange &&) noexcept;

  /// Part of the communicator's current step. Returns the bytes that this rank received.
  Int run();
  /// The two halves of run(), for an exchange that has messages.
  void post();
  Int wait();

private:
  class Messages;
  class Allgather;

  void start();
  Int complete();

  /// Null if there is nothing to do.
  std::unique_ptr<Messages> messages_;
  /// Takes their place in a run in which all ranks can take part.
  std::unique_ptr<Allgather> allgather_;
};

} // namespace hpdl
