// A worker claims tickets, has its runner make the calls, and delivers the results. All the while it renews
// its lease, and looks out for workers that have lost theirs.
#pragma once

#include "worker/Runner.h"
#include "workspace/Leases.h"

#include <deque>

namespace hpdl::farm {

class Worker {
public:
  /// A member with an id has joined already. The worker leaves at once when `interruption` can be read.
  Worker(const Address &address, Member member, Words command, int interruption);

  /// Starts the runner, and joins. Throws if it cannot.
  void start();
  /// Until it is dismissed or interrupted.
  void serve();

private:
  bool isInterrupted() const { return awaitAny({interruption_}, 0ms) >= 0; }
  void report(const std::string &message) const;
  void startRunner();
  bool hasRunner();
  void beat();
  void beatIfDue();
  void fetchTickets();
  void workOnHand();
  void run(Claimed ticket, bool isDirect = false);
  void settle();
  void leave();

  Workspace workspace_;
  Member member_;
  const Words command_;
  const int interruption_;
  std::optional<Runner> runner_;

  /// Claimed and not begun; begun; and not yet delivered.
  std::deque<Claimed> hand_;
  std::optional<Lease> current_;
  std::vector<Finished> finished_;
  /// How many to claim at once.
  Int batch_ = 1;
  Clock::time_point claimed_, beaten_, tidied_;
  bool isDismissed_ = false;
};

} // namespace hpdl::farm
