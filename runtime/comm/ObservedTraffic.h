// Tells the observers of one operation's messages.
#pragma once

#include "base/Observer.h"
#include "comm/Communicator.h"

namespace hpdl {

/// A wait for a short message is nearly all a wait for its sender. A long one takes time on its way, too. So
/// its two ends each send an empty message first, to say that they are ready, and a rank is late only until
/// that has arrived. This needs no common clock, and delays no data.
class ObservedTraffic {
public:
  /// Before the messages are started, in an observe::Span. Every peer does the same.
  ObservedTraffic(Communicator &comm, std::span<const observe::Flow> flows) : comm_(comm), traffic_{flows} {
    if (observe::active()) announce();
  }
  /// Before the wait for the messages, in the same observe::Span as that wait.
  void awaitPeers() {
    if (!readiness_.empty()) awaitReadiness();
  }
  /// After the wait.
  ~ObservedTraffic() { observe::tell(&observe::Observer::completed, traffic_); }
  ObservedTraffic(const ObservedTraffic &) = delete;
  ObservedTraffic &operator=(const ObservedTraffic &) = delete;

private:
  void announce();
  void awaitReadiness();

  Communicator &comm_;
  observe::Traffic traffic_;
  std::vector<Request> readiness_;
};

} // namespace hpdl
