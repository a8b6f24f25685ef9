// A worker's hold on tickets. Each change of a ticket's state gives it a new lease number, and a worker may
// change it only by naming the current one. So a result that is late, or is sent twice, is dropped.
#pragma once

#include "ticket/Records.h"
#include "workspace/Members.h"

namespace hpdl::farm {

struct Lease {
  Int ticket = 0, number = 0;
  auto operator<=>(const Lease &) const = default;
};

struct Claimed {
  Lease lease;
  /// Empty for a ticket from a command line.
  std::string run;
  std::string function, arguments, surroundingsKey;
  Int crashes = 0;
  /// Empty, unless an earlier worker has begun what must not be done twice. It then says what.
  std::string begun;
};

struct Finished {
  Claimed ticket;
  ticket::Report report;
  Clock::time_point started, ended;
  /// Its files have been written, in a transaction that may have been lost.
  bool isCarriedOut = false;
};

bool isDismissed(Database &database, Int worker);
/// Up to `most` tickets of one queue. Those for this worker by name come first, then those from command
/// lines.
std::vector<Claimed> claim(Database &database, const Member &member, Int most);
/// Empty if the run has ended.
std::string surroundingsOf(Database &database, const Claimed &ticket);

/// All that the worker holds, as the workspace has it.
std::vector<Lease> leasesOf(Database &database, Int worker);
void giveBack(Database &database, const std::vector<Lease> &leases);
/// Before a ticket from a command line does what must not be done twice. If it then goes back to the queue,
/// it fails with this problem. Returns whether the lease still holds.
bool noteBeginning(Database &database, const Lease &lease, const std::string &problem);
/// A ticket that has crashed goes back to its queue, until it has done so too often. The files of one from a
/// command line are written now.
void deliver(Database &database, std::vector<Finished> &tickets);

} // namespace hpdl::farm
