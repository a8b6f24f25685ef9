// Tells the observers of one operation's messages.
#pragma once

#include "plan/Moves.h"
#include "profile/Observer.h"

#include <mpi.h>

namespace hpdl::world {

/// The parts count for the arrays that they lie in. If they lie in buffers, `about` names what those carry.
std::vector<observe::Flow> flowsOf(const Transfers &transfers, Int limit, observe::Name about);

/// A wait for a short message is nearly all a wait for its sender. A long one takes time on its way, too. So
/// its two ends each send an empty herald first, and a rank is late only until its herald has arrived. This
/// needs no common clock, and delays no data.
class Watch {
public:
  /// Before the messages are posted, in an observe::Span. Every peer does the same.
  explicit Watch(std::span<const observe::Flow> flows) : traffic_{flows} {
    if (observe::active()) announce();
  }
  /// Before the wait for the messages, in the same observe::Span as that wait.
  void awaitPeers() {
    if (!heralds_.empty()) awaitHeralds();
  }
  /// After the wait.
  ~Watch() { observe::tell(&observe::Observer::completed, traffic_); }
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;

private:
  void announce();
  void awaitHeralds();

  observe::Traffic traffic_;
  std::vector<MPI_Request> heralds_;
};

} // namespace hpdl::world
